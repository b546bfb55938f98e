#pragma once

#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/moments/detail/exact_recursions.hpp>
#include <latent/moments/detail/forward_backward.hpp>
#include <latent/moments/detail/sequences.hpp>
#include <latent/moments/hmm.hpp>
#include <latent/moments/use_hmm.hpp>
#include <span>
#include <vector>

namespace latent {

namespace detail {

LATENT_LINKED double log_likelihood(const Workers& workers, const Hmm& model, const Sequences& sequences) {
  if (sequences.count() == 0) return 0;
  const ForwardBackward recursions(model);
  const Matrix<double> log_emissions =
      needs_logarithms(model) ? logarithms(model.emissions.transpose()) : Matrix<double>();
  return workers.sum_blocks(sequences.count(), 1, [&](Range some) {
    Matrix<double> two_steps(2, recursions.width());
    Matrix<double> none;
    return sum_over(some.size(), [&](Index i) {
      const std::span<const int> symbols = sequences[some.begin + i];
      return log_emissions.size() > 0 ? exact_recursions(model, log_emissions, symbols, none)
                                      : recursions.forward(symbols, two_steps);
    });
  });
}

inline void check_possible(double log_likelihood) {
  require(std::isfinite(log_likelihood), "the model gives the symbols probability 0, but must be able to produce them");
}

LATENT_LINKED Matrix<double> state_posteriors(const Hmm& model, std::span<const int> symbols) {
  const ForwardBackward recursions(model);
  Matrix<double> states(std::ssize(symbols), needs_logarithms(model) ? model.initial.size() : recursions.width());
  if (needs_logarithms(model)) {
    check_possible(exact_recursions(model, logarithms(model.emissions.transpose()), symbols, states));
  } else if (!symbols.empty()) {
    check_possible(recursions.forward(symbols, states));
    HmmCounts counts = recursions.no_counts();
    recursions.backward(symbols, states, counts);
  }
  return states.leftCols(model.initial.size());
}

LATENT_LINKED std::vector<Index> viterbi(const Hmm& model, const Sequences& sequences) {
  const Index k = model.initial.size();
  const Matrix<double> initial = logarithms(model.initial.transpose());
  const Matrix<double> arrivals = logarithms(model.transitions.transpose());
  const Matrix<double> emissions = logarithms(model.emissions.transpose());
  std::vector<Index> paths(sequences.length());
  RowVector<double> next(k);
  for (Index i = 0; i < sequences.count(); ++i) {
    const std::span<const int> symbols = sequences[i];
    const std::span path = std::span(paths).subspan(sequences.start(i), symbols.size());
    Matrix<int> came_from(symbols.size(), k);
    RowVector<double> scores = initial + emissions.row(symbols[0]);
    for (Index t = 1; t < came_from.rows(); ++t) {
      for (Index j = 0; j < k; ++j) next[j] = (scores + arrivals.row(j)).maxCoeff(&came_from(t, j));
      scores = next + emissions.row(symbols[t]);
    }
    check_possible(scores.maxCoeff(&path.back()));
    for (Index t = came_from.rows() - 1; t > 0; --t) path[t - 1] = came_from(t, path[t]);
  }
  return paths;
}

}  // namespace detail

LATENT_LINKED HmmSample sample(const Hmm& model, Index length, const Run& run) {
  detail::check_hmm(model);
  detail::check_at_least("length", length, Index{0});
  Random random(run.seed);
  HmmSample drawn;
  for (Index t = 0; t < length; ++t) {
    drawn.states.push_back(t == 0 ? random.choose(model.initial)
                                  : random.choose(model.transitions.row(drawn.states.back())));
    drawn.symbols.push_back(random.choose(model.emissions.row(drawn.states.back())));
  }
  return drawn;
}

}  // namespace latent

#pragma once

#include <algorithm>
#include <latent/core/detail/search.hpp>
#include <latent/core/random.hpp>
#include <latent/moments/detail/hmm_moves.hpp>
#include <utility>
#include <vector>

/// A heuristic search among starts, for sequences on which the estimate from moments did not prove itself.
namespace latent::detail {

/// A sticky one has states that persist, which no other start would find where the symbols alone say little.
inline Hmm random_hmm(Index k, const RowVector<double>& frequencies, bool sticky, Random& random) {
  Hmm model{Vector<double>::Constant(k, 1 / static_cast<double>(k)),
            Matrix<double>(k, k),
            Matrix<double>(k, frequencies.size()),
            {{}, HmmStart::random}};
  for (Index j = 0; j < k; ++j) {
    model.transitions.row(j) = random.dirichlet(k, 1);
    if (sticky) model.transitions(j, j) += 5;
    model.emissions.row(j) = random.dirichlet(frequencies.size(), 1).cwiseProduct(frequencies);
  }
  model.transitions = as_distributions(model.transitions);
  model.emissions = as_distributions(model.emissions);
  return model;
}

/// Up to about `length` symbols, in stretches from all over the data.
inline Sequences excerpts(const Sequences& sequences, Index length) {
  if (sequences.length() <= length) return sequences;
  const Index stretch = length / 16;
  const Index period = sequences.length() / 16;
  Sequences some;
  for (Index i = 0; i < sequences.count(); ++i) {
    const Index first = sequences.start(i);
    const Index end = first + std::ssize(sequences[i]);
    for (Index from = first / period * period; from < end; from += period) {
      const Index begin = std::max(from, first);
      some.append(sequences[i].subspan(begin - first, std::max<Index>(std::min(from + stretch, end) - begin, 0)),
                  max_alphabet);
    }
  }
  return some;
}

/// Gives each state an equal stretch of every sequence.
inline Hmm hmm_of_segments(const Sequences& sequences, Index k, const RowVector<double>& frequencies) {
  std::vector<int> path;
  for (Index i = 0; i < sequences.count(); ++i) {
    const Index length = std::ssize(sequences[i]);
    for (Index t = 0; t < length; ++t) path.push_back(static_cast<int>(t * k / length));
  }
  Hmm model = hmm_along(path, sequences, k, frequencies);
  model.report.start = HmmStart::segments;
  return model;
}

/// The best of these starts and some others, improved by splitting and merging states. A tie goes to the earlier start.
inline Hmm search_hmm(const Workers& workers, const Sequences& sequences, Index k, const RowVector<double>& frequencies,
                      std::vector<Hmm> starts) {
  // With many states a random start is dear and seldom good, and splits do more.
  const Index start_count = std::clamp<Index>(60 / k, 3, 8);
  const Sequences some = excerpts(sequences, std::max<Index>(50000, 100 * k * (k + frequencies.size())));
  HmmMoves moves(workers, some, frequencies);
  Random random(workers.run().seed);
  starts.push_back(hmm_of_segments(sequences, k, frequencies));
  while (std::ssize(starts) < start_count) starts.push_back(random_hmm(k, frequencies, starts.size() % 2 == 1, random));
  Hmm best = split_and_merge(workers, moves, k, start_count, [&](Index i) { return starts[i]; });
  best.report.passes = 0;
  return best;
}

}  // namespace latent::detail

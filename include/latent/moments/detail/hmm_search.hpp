#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/random.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/moments/detail/baum_welch.hpp>
#include <latent/moments/detail/sequences.hpp>
#include <latent/moments/hmm.hpp>
#include <utility>
#include <vector>

/// A heuristic search among starts, for sequences on which the estimate from moments did not prove itself.
namespace latent::detail {

/// Mixes each distribution with a flat or the overall one, since Baum-Welch never revives a probability of 0.
inline Hmm softened(Hmm model, const RowVector<double>& frequencies, double share) {
  const double flat = share / static_cast<double>(model.initial.size());
  const auto soften = [&](double p) { return (1 - share) * p + flat; };
  model.initial = entrywise(model.initial, soften);
  model.transitions = entrywise(model.transitions, soften);
  model.emissions = tabulate(model.emissions.rows(), frequencies.size(), [&](Index j, Index s) {
    return (1 - share) * model.emissions(j, s) + share * frequencies[s];
  });
  return model;
}

/// Every second one has states that persist, which no other start would find where the symbols alone say little.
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

/// Runs all starts briefly, and the better half for longer, until one is left.
inline Hmm best_start(const Workers& workers, const Sequences& some, std::vector<Hmm> starts) {
  for (Index steps = 20; starts.size() > 1; steps += steps / 2) {
    for (Hmm& start : starts) {
      start = baum_welch(workers, some, std::move(start), steps, 0.05, "search");
      if (start.report.status == Status::cancelled) return start;
    }
    Vector<double> scores(starts.size());
    for (Index i = 0; const Hmm& start : starts) {
      // A tie goes to the estimate from moments.
      scores[i++] = start.report.log_likelihood * static_cast<double>(some.length()) +
                    (start.report.start == HmmStart::moments ? 1 : 0);
    }
    std::vector<Hmm> better;
    for (const Index i : top_indices(scores, scores.size() / 2)) better.push_back(std::move(starts[i]));
    starts = std::move(better);
  }

  return starts[0];
}

/// The model with its two most alike states made one, and the state so freed taking half of another's place; one for
/// each of a few others.
inline std::vector<Hmm> merged_and_split(const Hmm& model, const RowVector<double>& frequencies, Random& random) {
  const Index k = model.initial.size();
  Matrix<double> differences = Matrix<double>::Constant(k, k, 3);
  for (Index i = 0; i < k; ++i) {
    for (Index j = 0; j < i; ++j) differences(i, j) = (model.emissions.row(i) - model.emissions.row(j)).lpNorm<1>();
  }
  Index freed = 0;
  Index kept = 0;
  differences.minCoeff(&freed, &kept);
  Hmm merged = model;
  merged.transitions.col(kept) += merged.transitions.col(freed);
  for (Matrix<double>* rows : {&merged.transitions, &merged.emissions})
    rows->row(kept) = (rows->row(kept) + rows->row(freed)) / 2;

  std::vector<Hmm> moves;
  for (Index turn = 0, first = random.below(k); turn < k && moves.size() < 7; ++turn) {
    const Index split = (first + turn) % k;
    if (split == freed) continue;
    Hmm move = merged;
    Matrix<double>& t = move.transitions;
    t.col(freed) = t.col(split) /= 2;
    t.row(freed) = t.row(split);
    // The halves mostly stay apart, as two states that were mistaken for one would.
    t(freed, freed) = t(split, split) *= 1.96;
    t(freed, split) = t(split, freed) *= 0.04;
    for (Index s = 0; s < frequencies.size(); ++s) {
      const double tilt = std::exp(0.3 * random.normal());
      move.emissions(freed, s) = move.emissions(split, s) * tilt;
      move.emissions(split, s) /= tilt;
    }
    move.emissions = as_distributions(move.emissions);
    moves.push_back(softened(move, frequencies, 0.002));
  }
  return moves;
}

/// The best of these starts and some random ones, improved by merging and splitting states for as long as that gains.
inline Hmm search_hmm(const Workers& workers, const Sequences& sequences, Index k, const RowVector<double>& frequencies,
                      std::vector<Hmm> starts) {
  const Sequences some = excerpts(sequences, std::max<Index>(50000, 100 * k * (k + frequencies.size())));
  Random random(workers.run().seed);
  while (starts.size() < 8) starts.push_back(random_hmm(k, frequencies, starts.size() % 2 == 0, random));
  Hmm best = best_start(workers, some, std::move(starts));
  for (Index round = 0; k > 2 && round < k && best.report.status != Status::cancelled; ++round) {
    Hmm moved = best_start(workers, some, merged_and_split(best, frequencies, random));
    if (moved.report.status == Status::cancelled) best.report.flag(Status::cancelled, moved.report.message);
    if ((moved.report.log_likelihood - best.report.log_likelihood) * static_cast<double>(some.length()) < 2) break;
    best = std::move(moved);
  }
  best.report.passes = 0;
  return best;
}

}  // namespace latent::detail

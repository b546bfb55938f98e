#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/reductions.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/moments/detail/baum_welch.hpp>
#include <latent/moments/detail/hmm_search.hpp>
#include <latent/moments/detail/hmm_start.hpp>
#include <latent/moments/detail/sequences.hpp>
#include <latent/moments/fit_hmm.hpp>
#include <latent/moments/hmm.hpp>
#include <latent/moments/use_hmm.hpp>
#include <numeric>
#include <utility>
#include <vector>

namespace latent::detail {

/// Whether the polish moved every state's distributions under a quarter of the way to its nearest neighbour's.
inline bool polish_agrees(const Hmm& start, const Hmm& polished) {
  const Index k = start.initial.size();
  const Matrix<double> from = hmm_table(start).rightCols(k + start.emissions.cols());
  const Matrix<double> to = hmm_table(polished).rightCols(from.cols());
  for (Index j = 0; j < k; ++j) {
    for (Index other = 0; other < k; ++other) {
      if (other != j && (to.row(other) - to.row(j)).lpNorm<1>() < 4 * (from.row(j) - to.row(j)).lpNorm<1>())
        return false;
    }
  }
  return start.report.status == Status::converged;
}

/// For sequences in which every symbol below `alphabet` occurs.
inline Hmm fit_used_symbols(const Workers& workers, const Sequences& sequences, Index alphabet, Index k,
                            const HmmOptions& options) {
  RowVector<double> frequencies = RowVector<double>::Zero(alphabet);
  for (const int symbol : sequences.symbols) ++frequencies[symbol];
  frequencies /= static_cast<double>(sequences.length());
  const auto polish = [&](const Hmm& start, Index steps) {
    return start.report.status == Status::cancelled
               ? start
               : baum_welch(workers, sequences, start, steps, options.tolerance, "polish");
  };

  std::vector<Hmm> starts;
  if (const auto counts = count_windows(sequences, alphabet, k)) {
    const Hmm estimate = hmm_from_windows(workers, *counts, k, true);
    if (!options.polish || estimate.report.status == Status::cancelled) return estimate;
    Hmm polished = polish(softened(estimate, frequencies, 0.02), std::min<Index>(10, options.max_iterations));
    // On a little data the search costs nothing, and moments are at their worst.
    const auto proved = [&] { return sequences.length() >= 20000 && polish_agrees(estimate, polished); };
    if (proved() && polished.report.status == Status::iteration_limit)
      polished = polish(polished, options.max_iterations);
    if (proved() || polished.report.status == Status::cancelled) return polished;
    starts.push_back(polished);
    starts.push_back(softened(hmm_from_windows(workers, *counts, k, false), frequencies, 0.2));
    if (starts[1].report.status == Status::cancelled) return starts[1];
  }
  const Index window = starts.empty() ? 0 : starts[0].report.window;
  Hmm model = polish(search_hmm(workers, sequences, k, frequencies, std::move(starts)), options.max_iterations);
  model.report.window = window;
  return model;
}

/// Sorts the states by how often they occur, and says whether the data supports them.
inline Hmm finish_hmm(const Workers& workers, const Sequences& sequences, const Hmm& model) {
  const Index k = model.initial.size();
  std::vector<Matrix<double>> scratch;
  const auto [counts, log_likelihood] = expected_counts(workers, model, sequences, scratch);
  const Matrix<double> emitted = counts.rightCols(model.emissions.cols());
  const Vector<double> visits = row_sums(emitted);
  const std::vector<Index> order = top_indices(visits, k);
  Hmm sorted = model;
  for (Index i = 0; i < k; ++i) {
    sorted.initial[i] = model.initial[order[i]];
    sorted.emissions.row(i) = model.emissions.row(order[i]);
    for (Index j = 0; j < k; ++j) sorted.transitions(i, j) = model.transitions(order[i], order[j]);
  }
  HmmReport& report = sorted.report;
  report.passes += 2;
  report.log_likelihood = log_likelihood / static_cast<double>(sequences.length());

  const RowVector<double> totals = column_sums(workers, emitted);
  const double without_states =
      sum_over(totals.size(), [&, all = totals.sum()](Index s) { return totals[s] * std::log(totals[s] / all); });
  const auto extra_parameters = static_cast<double>((k - 1) * (k + count_above(totals, 0.5) - 1));
  if (k > 1 && log_likelihood - without_states < extra_parameters) {
    report.flag(Status::assumption_violated, concat(k,
                                                    " states explain the symbols no better than independent draws "
                                                    "would, for their number of parameters; use fewer, or more data"));
  }
  if (visits.minCoeff() < 1)
    report.flag(Status::assumption_violated, "the last state is never visited; use fewer states");
  return sorted;
}

inline void check_hmm_fit(const Sequences& sequences, Index alphabet, Index k, const HmmOptions& options) {
  require(sequences.length() > 0, "there are no symbols, but must be some");
  check_between("k", k, 1, std::min<Index>(sequences.length(), 1000), "the number of symbols, or 1000");
  require(k * alphabet <= Index{1} << 27, k, " states of ", alphabet,
          " symbols have over 2^27 emissions, but must not; number the symbols from 0 without gaps");
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_at_least("tolerance", options.tolerance, 0.0);
}

inline Hmm fit_hmm(const Workers& workers, const Sequences& sequences, Index k, const HmmOptions& options) {
  const Index alphabet =
      options.alphabet > 0 || sequences.length() == 0 ? options.alphabet : std::ranges::max(sequences.symbols) + 1;
  check_hmm_fit(sequences, alphabet, k, options);
  std::vector<int> numbers(alphabet + 1);
  for (const int symbol : sequences.symbols) numbers[symbol + 1] = 1;
  std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  Sequences renumbered = sequences;
  for (int& symbol : renumbered.symbols) symbol = numbers[symbol];

  Hmm model = fit_used_symbols(workers, renumbered, numbers.back(), k, options);
  const double least = hmm_pseudo_count / static_cast<double>(sequences.length());
  Matrix<double> emissions = Matrix<double>::Zero(k, alphabet);
  for (Index symbol = 0; symbol < alphabet; ++symbol) {
    if (numbers[symbol + 1] > numbers[symbol]) emissions.col(symbol) = model.emissions.col(numbers[symbol]);
  }
  model.emissions = std::move(emissions);
  Hmm positive = hmm_from_counts(hmm_table(model).cwiseMax(least));
  positive.report = model.report;
  return finish_hmm(workers, sequences, positive);
}

}  // namespace latent::detail

namespace latent::detail::erased {

LATENT_LINKED Hmm fit_hmm(const Sequences& sequences, Index k, const HmmOptions& options) {
  return detail::fit_hmm(Workers(options.run), sequences, k, options);
}

LATENT_LINKED Hmm polish_hmm(const Sequences& sequences, Hmm start, const HmmOptions& options) {
  const Workers workers(options.run);
  check_hmm_fit(sequences, start.emissions.cols(), start.initial.size(), options);
  start.report = {};
  return finish_hmm(
      workers, sequences,
      baum_welch(workers, sequences, std::move(start), options.max_iterations, options.tolerance, "polish"));
}

}  // namespace latent::detail::erased

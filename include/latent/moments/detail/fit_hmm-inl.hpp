#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/moments/detail/baum_welch.hpp>
#include <latent/moments/detail/hmm_evidence.hpp>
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

inline constexpr Index max_states = 1000;

inline RowVector<double> frequencies_of(const Sequences& sequences, Index alphabet) {
  RowVector<double> counts = RowVector<double>::Zero(alphabet);
  for (const int symbol : sequences.symbols) ++counts[symbol];
  return counts / static_cast<double>(sequences.length());
}

/// From the prices of splits and merges in some excerpts. A merge that seems free is tried on all the symbols.
inline void judge_number_of_states(const Workers& workers, const Sequences& sequences,
                                   const RowVector<double>& frequencies, const Matrix<double>& counts, Hmm& model) {
  constexpr Index confirming_steps = 5;
  constexpr double chance_per_parameter = 1.5;  // in nats; a search seldom finds more in noise
  const Index k = model.initial.size();
  const Sequences some = excerpts(sequences, std::max<Index>(20000, 2000 * k));
  HmmMoves moves(workers, some, frequencies);
  HmmReport& report = model.report;
  const std::vector<MergePrice> merges = moves.merges(model);
  if (const auto spare = std::ranges::find_if(merges, &MergePrice::is_spare); spare != merges.end()) {
    const Hmm fewer = baum_welch(workers, sequences, moves.merged(model, numbers_after({spare, 1}, k, 1)),
                                 confirming_steps, 0, "verdict");
    const double loss = (report.log_likelihood - fewer.report.log_likelihood) * static_cast<double>(sequences.length());
    const double parameters = HmmMoves::spare_parameters(counts, *spare);
    if (loss < chance_per_parameter * parameters) {
      flag_spare(*spare, "states", report);
    } else if (loss < chance_gain(parameters, static_cast<double>(sequences.length()) / static_cast<double>(k))) {
      report
          .note(FindingCode::too_many_components, "k may be too high: the data only just tells states ", spare->first,
                " and ", spare->second, " apart")
          .components = {spare->first, spare->second};
    }
  }
  constexpr Index most_splits = 3;
  constexpr double decisive = 5;  // nats: odds of 150 to 1
  // Fitted to the excerpts, as its rivals are.
  const auto [known_counts, known] = moves.counted(some.length() < sequences.length() ? moves.refined(model) : model);
  for (Index tried = 0; const SplitPrice& split : moves.splits(model)) {
    // In few symbols even a real split may not be clear, and to try it costs little.
    if (tried++ == most_splits || (!split.is_clear && some.length() < sequences.length())) return;
    const auto [more_counts, more] = moves.counted(moves.refined(moves.split(model, {&split, 1})));
    // Where most symbols are rare, the evidence alone would credit a state for sharing them out.
    if (log_evidence(more_counts, more) < log_evidence(known_counts, known) + decisive ||
        more - known < chance_per_parameter * HmmMoves::spare_parameters(more_counts, {split.component, k}))
      continue;
    report
        .note(FindingCode::too_few_components, "k is too low to catch all the structure: two states in place of state ",
              split.component, " would fit clearly better")
        .components = {split.component};
    return;
  }
}

/// Sorts the states by how often they occur, and says whether the data supports them.
inline Hmm finish_hmm(const Workers& workers, const Sequences& sequences, const Hmm& model, bool is_polished) {
  const Index k = model.initial.size();
  const auto length = static_cast<double>(sequences.length());
  std::vector<Matrix<double>> scratch;
  const auto [counts, log_likelihood] = expected_counts(workers, model, sequences, scratch);
  scratch.clear();
  const std::vector<Index> order = top_indices(row_sums(counts.rightCols(model.emissions.cols())), k);
  const auto in_order = [&](const Matrix<double>& table) {
    return tabulate(k, table.cols(),
                    [&](Index i, Index j) { return table(order[i], 0 < j && j <= k ? 1 + order[j - 1] : j); });
  };
  Hmm sorted = hmm_from_counts(in_order(hmm_table(model)));
  HmmReport& report = sorted.report = model.report;
  report.passes += 2;
  report.log_likelihood = log_likelihood / length;

  const RowVector<double> frequencies = frequencies_of(sequences, model.emissions.cols());
  const double entropy =
      -sum_over(frequencies.size(), [&](Index s) { return frequencies[s] * std::log(frequencies[s] + 1e-300); });
  if (k > 1 &&
      log_likelihood + length * entropy < static_cast<double>((k - 1) * (k + count_above(frequencies, 0) - 1))) {
    report.flag(FindingCode::no_structure, k,
                " states explain the symbols no better than independent draws would, for their "
                "number of parameters; use fewer, or more data");
  }
  if (is_polished && !workers.cancelled())
    judge_number_of_states(workers, sequences, frequencies, in_order(counts), sorted);
  workers.record_cancel(report);
  return sorted;
}

/// With no probability below that of a pseudo-count.
inline Hmm positive(const Hmm& model, const Sequences& sequences) {
  Hmm raised = hmm_from_counts(hmm_table(model).cwiseMax(hmm_pseudo_count / static_cast<double>(sequences.length())));
  raised.report = model.report;
  return raised;
}

/// For sequences in which every symbol below `alphabet` occurs.
inline Hmm fit_used_symbols(const Workers& workers, const Sequences& sequences, Index alphabet, Index k,
                            const HmmOptions& options) {
  constexpr Index symbols_to_trust_moments = 20000;  // on fewer the search costs next to nothing
  constexpr Index first_steps = 10;
  const RowVector<double> frequencies = frequencies_of(sequences, alphabet);
  const auto polish = [&](const Hmm& start, Index steps) {
    return baum_welch(workers, sequences, start, steps, options.tolerance, "polish");
  };

  const auto finish = [&](const Hmm& model) {
    return finish_hmm(workers, sequences, positive(model, sequences), options.polish);
  };

  std::vector<Hmm> starts;
  if (const auto counts = count_windows(sequences, alphabet, k)) {
    Hmm estimate = hmm_from_windows(workers, *counts, k, true);
    if (!options.polish) return finish(estimate);
    const auto agrees = [&](const Hmm& polished) {
      const Index width = k + alphabet;
      const Matrix<double> from = hmm_table(estimate).rightCols(width);
      const Matrix<double> to = hmm_table(polished).rightCols(width);
      const auto distance = [&](Index i, bool from_start, Index j) {
        return ((from_start ? from : to).row(i) - to.row(j)).lpNorm<1>();
      };
      return sequences.length() >= symbols_to_trust_moments && estimate.report.status == Status::converged &&
             polish_agrees(k, distance);
    };
    const Hmm polished = polish_while_agreeing(softened(estimate, frequencies, 0.02), first_steps,
                                               options.max_iterations, polish, agrees);
    if (agrees(polished) || workers.cancelled()) {
      Hmm model = finish(polished);
      if (model.report.findings.empty() || workers.cancelled()) return model;
    }
    starts = {polished, softened(hmm_from_windows(workers, *counts, k, false), frequencies, 0.2)};
  }
  const Index window = starts.empty() ? 0 : starts[0].report.window;
  Hmm model = polish(search_hmm(workers, sequences, k, frequencies, std::move(starts)), options.max_iterations);
  model.report.window = window;
  return finish(model);
}

inline void check_hmm_fit(const Sequences& sequences, Index alphabet, Index k, const HmmOptions& options) {
  require(sequences.length() > 0, "there are no symbols, but must be some");
  check_between("k", k, 1, std::min(sequences.length(), max_states), "the number of symbols, or 1000");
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
  if (numbers.back() == alphabet) return model;
  Matrix<double> emissions = Matrix<double>::Zero(k, alphabet);
  for (Index symbol = 0; symbol < alphabet; ++symbol) {
    if (numbers[symbol + 1] > numbers[symbol]) emissions.col(symbol) = model.emissions.col(numbers[symbol]);
  }
  model.emissions = std::move(emissions);
  model = positive(model, sequences);
  model.report.log_likelihood =
      detail::log_likelihood(workers, model, sequences) / static_cast<double>(sequences.length());
  return model;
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
      baum_welch(workers, sequences, std::move(start), options.max_iterations, options.tolerance, "polish"), true);
}

}  // namespace latent::detail::erased

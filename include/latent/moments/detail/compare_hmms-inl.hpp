#pragma once

#include <latent/core/detail/choose_size.hpp>
#include <latent/moments/compare_hmms.hpp>
#include <latent/moments/detail/fit_hmm-inl.hpp>

namespace latent::detail::erased {

LATENT_LINKED HmmComparison compare_hmms(const Sequences& sequences, const HmmComparisonOptions& options) {
  const Workers workers(options.run);
  check_between("max_states", options.max_states, 1, max_states, "the limit");
  const auto length = static_cast<double>(sequences.length());
  HmmComparison comparison;
  double least = HUGE_VAL;
  std::vector<Matrix<double>> scratch;
  choose_size(workers, std::clamp<Index>(sequences.length(), 1, options.max_states), [&](Index k) {
    Hmm model = detail::fit_hmm(workers, sequences, k, {.alphabet = options.alphabet});
    const auto [counts, log_likelihood] = expected_counts(workers, model, sequences, scratch);
    const double parameters = sum_over(k, [&](Index j) {
      return static_cast<double>(std::max<Index>(count_above(RowVector<double>(counts.row(j)), 0.5) - 1, 1));
    });
    const double bic = parameters * std::log(length) - 2 * log_likelihood;
    const bool is_sound = k == 1 || model.report.status < Status::assumption_violated;
    comparison.fits.push_back({k, bic, is_sound, model.report});
    if (is_sound && bic < least) std::tie(least, comparison.model) = std::pair(bic, std::move(model));
    return bic;
  });
  std::ranges::sort(comparison.fits, {}, &HmmScore::states);
  workers.record_cancel(comparison.model.report);
  return comparison;
}

}  // namespace latent::detail::erased

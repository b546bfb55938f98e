#pragma once

#include <latent/core/detail/choose_size.hpp>
#include <latent/moments/compare_hmms.hpp>
#include <latent/moments/detail/fit_hmm-inl.hpp>

namespace latent::detail::erased {

LATENT_LINKED HmmComparison compare_hmms(const Sequences& sequences, const HmmComparisonOptions& options) {
  const Workers workers(options.run);
  check_between("max_states", options.max_states, 1, max_states, "the limit");
  HmmComparison comparison;
  double least = HUGE_VAL;
  std::vector<Matrix<double>> scratch;
  choose_size(workers, std::clamp<Index>(sequences.length(), 1, options.max_states), [&](Index k) {
    Hmm model = detail::fit_hmm(workers, sequences, k, {.alphabet = options.alphabet});
    const auto [counts, log_likelihood] = expected_counts(workers, model, sequences, scratch);
    const double cost = -2 * log_evidence(counts, log_likelihood);
    const bool is_sound = k == 1 || model.report.status < Status::assumption_violated;
    comparison.fits.push_back({k, cost, is_sound, model.report});
    if (is_sound && cost < least) std::tie(least, comparison.model) = std::pair(cost, std::move(model));
    return SizeScore{cost, is_sound};
  });
  std::ranges::sort(comparison.fits, {}, &HmmScore::states);
  workers.record_cancel(comparison.model.report);
  return comparison;
}

}  // namespace latent::detail::erased

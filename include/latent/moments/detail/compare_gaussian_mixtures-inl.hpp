#pragma once

#include <latent/core/detail/choose_size.hpp>
#include <latent/moments/compare_gaussian_mixtures.hpp>
#include <latent/moments/detail/fit_gaussian_mixture-inl.hpp>

namespace latent::detail {

inline MixtureComparison<double> compare_gaussian_mixtures(DenseReader& rows, const MixtureComparisonOptions& options) {
  check_at_least("max_components", options.max_components, Index{1});
  require(rows.sample_size() <= 1.01 * rows.total_weight() || rows.total_weight() == 0, "the weights sum to ",
          rows.total_weight(), " over ", rows.used_rows(),
          " rows, so they are not counts, and do not say how much evidence there is; "
          "multiply them by the number of observations, or give k");
  MixtureComparison<double> comparison;
  double least = HUGE_VAL;
  // Copied rows are no further evidence.
  constexpr Index rows_to_find_copies = 50000;
  const MixtureOptions plain{.covariance = Covariance::spherical};
  MixtureFit whole(rows, 1, plain);
  const double distinct = whole.distinct_sample(whole.sample_size(rows_to_find_copies)).weights.sum();
  const double observations = rows.sample_size() * distinct / whole.sample.weights.sum();
  const auto cost = [&](Index k, Covariance type) {
    const double fewest = fewest_members(type, rows.cols());
    const bool is_first = comparison.fits.empty();
    if (options.covariance.value_or(type) != type ||
        (!is_first && (rows.workers().cancelled() || rows.sample_size() < static_cast<double>(k) * fewest)))
      return HUGE_VAL;
    const MixtureOptions own{.covariance = type, .variance_floor = options.variance_floor};
    MixtureFit fit(rows, k, own);
    Mixture model = fit_gaussian_mixture(fit);
    const double bic = parameter_count(type, k, rows.cols()) * std::log(observations) -
                       2 * observations * fit.coarse_log_likelihood(model);
    const double strays = sum_over(k, [&](Index j) { return fit.has_too_few_rows(model, j) ? model.weights[j] : 0; });
    const bool is_comparable = is_first || (strays <= stray_share && !rows.workers().cancelled());
    const auto is_spare = [](const Finding& finding) {
      return finding.code == FindingCode::too_many_components && !finding.is_note;
    };
    const bool is_sound = is_comparable && std::ranges::none_of(model.report.findings, is_spare);
    comparison.fits.push_back({k, type, bic, is_sound, model.report});
    if (is_sound && bic < least) std::tie(least, comparison.model) = std::pair(bic, std::move(model));
    return is_comparable ? bic : HUGE_VAL;
  };
  choose_size(rows.workers(), std::min(options.max_components, rows.used_rows()), [&](Index k) {
    // In one column the types are the same.
    if (rows.cols() == 1) return cost(k, options.covariance.value_or(Covariance::full));
    return std::min({cost(k, Covariance::spherical), cost(k, Covariance::diagonal), cost(k, Covariance::full)});
  });
  std::ranges::sort(comparison.fits, {},
                    [](const MixtureScore& fit) { return std::pair(fit.components, fit.covariance); });
  rows.workers().record_cancel(comparison.model.report);
  return comparison;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
MixtureComparison<S> compare_gaussian_mixtures(const DenseSource& x, const MixtureComparisonOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) -> MixtureComparison<S> {
    DenseReader rows(workers, x, options.weights);
    MixtureComparison<double> comparison = detail::compare_gaussian_mixtures(rows, options);
    return {cast_mixture<S>(comparison.model), std::move(comparison.fits)};
  });
}
LATENT_INSTANTIATE(compare_gaussian_mixtures);

}  // namespace latent::detail::erased

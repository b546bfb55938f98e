#pragma once

#include <latent/core/detail/choose_size.hpp>
#include <latent/moments/compare_gaussian_mixtures.hpp>
#include <latent/moments/detail/fit_gaussian_mixture-inl.hpp>

namespace latent::detail {

/// Schwarz's criterion charges a small cluster for a whole covariance at the logarithm of all the rows, and so drops
/// it. Here only weights, means, widths and one shared shape are charged so. A component's own shape pays for itself on
/// rows that were left out of it, or by Akaike's estimate of that. Student's components keep heavy tails from winning
/// any.
inline double penalized_deviance(const MixtureFit& fit, const Subsample& sample, Mixture mixture) {
  MixtureMoves moves(fit.rows.workers(), sample, fit.coarse_regularizer());
  moves.regularizer.plenty = HUGE_VAL;  // or to halve a component would pay, as the halves could borrow
  const DenseReader& rows = moves.rows();
  const Covariance type = moves.regularizer.type;
  const Index d = rows.cols();
  mixture.means.rowwise() -= fit.rows.origin();
  for (Matrix<double>& c : mixture.covariances) c += as_type(type, moves.regularizer.blur, d);
  const Clustering seen = moves.refined(moves.from_shares(moves.evaluated(mixture).shares, {}));
  const double shape = parameter_count(type, 1, d) - parameter_count(Covariance::spherical, 1, d);
  // Leaving a row out does not undo the search that chose its component, which finds about a quarter as much.
  const double optimism = shape * (seen.own_shapes.sum() - 1) * (type == Covariance::full ? 0.25 : 1);
  const double parameters = parameter_count(Covariance::spherical, mixture.weights.size(), d) + shape;
  return 2 * (chance_gain(parameters, rows.total_weight()) + positive_part(optimism) - seen.score);
}

inline MixtureComparison<double> compare_gaussian_mixtures(DenseReader& rows, const MixtureComparisonOptions& options) {
  check_at_least("max_components", options.max_components, Index{1});
  require(rows.sample_size() <= 1.01 * rows.total_weight() || rows.total_weight() == 0, "the weights sum to ",
          rows.total_weight(), " over ", rows.used_rows(),
          " rows, so they are not counts, and do not say how much evidence there is; "
          "multiply them by the number of observations, or give k");
  MixtureComparison<double> comparison;
  double least = HUGE_VAL;
  constexpr double stray_share = 0.05;      // of the rows; fewer may be outliers
  constexpr Index rows_to_compare = 50000;  // more would only add components for ever finer departures from a bell
  const MixtureOptions plain{.covariance = Covariance::spherical};
  MixtureFit whole(rows, 1, plain);
  const Subsample sample = whole.distinct_sample(whole.sample_size(rows_to_compare));
  const auto score = [&](Index k, Covariance type) -> SizeScore {
    const bool is_first = comparison.fits.empty();
    const bool has_rows = rows.sample_size() >= static_cast<double>(k) * fewest_members(type, rows.cols());
    if (options.covariance.value_or(type) != type || (!is_first && (rows.workers().cancelled() || !has_rows)))
      return {HUGE_VAL, false};
    const MixtureOptions own{.covariance = type, .variance_floor = options.variance_floor};
    MixtureFit fit(rows, k, own);
    Mixture model = fit_gaussian_mixture(fit);
    const double cost = penalized_deviance(fit, sample, model);
    const double strays = sum_over(k, [&](Index j) { return fit.has_too_few_rows(model, j) ? model.weights[j] : 0; });
    const auto is_spare = [](const Finding& finding) {
      return finding.code == FindingCode::too_many_components && !finding.is_note;
    };
    const bool is_sound = is_first || (strays <= stray_share && !rows.workers().cancelled() &&
                                       std::ranges::none_of(model.report.findings, is_spare));
    comparison.fits.push_back({k, type, cost, is_sound, model.report});
    if (is_sound && cost < least) std::tie(least, comparison.model) = std::pair(cost, std::move(model));
    return {cost, is_sound};
  };
  choose_size(rows.workers(), std::min(options.max_components, rows.used_rows()), [&](Index k) {
    // In one column the types are the same.
    if (rows.cols() == 1) return score(k, options.covariance.value_or(Covariance::full));
    return std::ranges::min(
        {score(k, Covariance::spherical), score(k, Covariance::diagonal), score(k, Covariance::full)}, {},
        &SizeScore::cost);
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

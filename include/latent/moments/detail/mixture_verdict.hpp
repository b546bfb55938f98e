#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/top_indices.hpp>
#include <latent/moments/detail/mixture_fit.hpp>
#include <latent/moments/detail/mixture_moves.hpp>
#include <utility>
#include <vector>

/// Whether the data supports a fitted mixture.
namespace latent::detail {

/// In how many directions a covariance is little more than its floor. Discrete columns do not count.
inline Index flat_directions(const MixtureFit& fit, const Matrix<double>& covariance) {
  constexpr double margin = 10;
  const Index d = fit.rows.cols();
  const RowVector<double> own = variances_of(covariance, d);
  const RowVector<double> least = margin * (fit.regularizer.floor + fit.regularizer.own_share * own);
  const RowVector<double> change = tabulate(d, [&](Index i) {
    return fit.resolution.is_discrete[i] ? fit.regularizer.variances[i] : -fit.regularizer.blur[i];
  });
  const Matrix<double> root = CovarianceFactor(covariance + as_type(fit.regularizer.type, change, d), d).root;
  return count_where(d, [&](Index i) {
    const double precision = squared(root(root.rows() > 1 ? i : 0, i));
    return !fit.resolution.is_discrete[i] && !(precision > 0 && precision * least[i] < 1);
  });
}

inline void judge_shapes(const MixtureFit& fit, Mixture& mixture) {
  Mixture whole = mixture;
  for (Index j = 1; j < fit.k; ++j) {
    const MergedGaussian both(whole, 0, j);
    whole.weights[0] += whole.weights[j];
    whole.means.row(0) += both.share * both.offset;
    whole.covariances[0] = both.covariance;
  }
  const Index flat_in_all = flat_directions(fit, whole.covariances[0]);
  for (Index j = 0; j < fit.k; ++j) {
    const double members = mixture.weights[j] * fit.rows.sample_size();
    if (fit.has_too_few_rows(mixture, j)) {
      mixture.report
          .flag(FindingCode::too_little_data, "component ", j, " rests on ", std::round(10 * members) / 10,
                " rows, too few for its covariance; use fewer components or simpler covariances, or remove outliers")
          .components.push_back(j);
      if (!fit.has_too_few_rows(mixture, 0))
        mixture.report
            .note(FindingCode::too_many_components, "k is too high, unless the rows of component ", j, " are outliers")
            .components.push_back(j);
    } else if (const Index flat = flat_directions(fit, mixture.covariances[j]); flat > flat_in_all) {
      mixture.report
          .flag(FindingCode::collapsed, "component ", j,
                flat == fit.rows.cols() ? " sits on one point" : " has collapsed onto a line or plane",
                ", so its width there is just the floor; look for repeated values, or use fewer components")
          .components.push_back(j);
    }
  }
}

/// From the prices of splits and merges in the sample. A merge that seems free is tried on all the rows.
inline void judge_number(const MixtureFit& fit, Mixture& mixture) {
  constexpr Index confirming_steps = 2;
  MixtureMoves moves(fit.rows.workers(), fit.sample, fit.regularizer);
  const Clustering seen = moves.evaluated(mixture);
  MixtureReport& report = mixture.report;
  const std::vector<MergePrice> merges = moves.merges(seen);
  if (const auto spare = std::ranges::find_if(merges, &MergePrice::is_spare); spare != merges.end()) {
    const double members = (mixture.weights[spare->first] + mixture.weights[spare->second]) * fit.rows.sample_size();
    const double chance = chance_gain(parameter_count(fit.regularizer.type, 1, fit.rows.cols()) + 1, members);
    const auto loss = [&] {
      const Mixture fewer = fit.polished(moves.merged(seen, numbers_after({spare, 1}, fit.k, 1)).mixture,
                                         std::min(confirming_steps, fit.options.max_iterations));
      return (report.log_likelihood - fewer.report.log_likelihood) * fit.rows.sample_size();
    };
    // EM wins back under a nat for each row.
    const double least_loss = spare->loss * fit.rows.sample_size() / moves.rows().total_weight() - members;
    if (least_loss < chance && loss() < chance) flag_spare(*spare, "components", report);
  }
  moves.regularizer = fit.coarse_regularizer();
  for (const SplitPrice& split : moves.splits(moves.from_shares(seen.shares, {}))) {
    const Index j = split.component;
    if (split.is_plain) {
      report
          .flag(FindingCode::too_few_components, "k is too low: component ", j,
                " holds separate groups of rows; use more")
          .components.push_back(j);
    } else if (split.is_clear) {
      report
          .note(FindingCode::too_few_components, "component ", j,
                " is not Gaussian, or holds groups that overlap; a higher k would fit better")
          .components.push_back(j);
    }
  }
}

/// Sorts the components, says whether the data supports them, and takes them back from the rows' origin and blur.
inline Mixture judged(const MixtureFit& fit, const Mixture& mixture) {
  const std::vector<Index> order = top_indices(mixture.weights, fit.k);
  Mixture sorted{tabulate(fit.k, [&](Index j) { return mixture.weights[order[j]]; }),
                 pick_rows(mixture.means, order),
                 {},
                 mixture.report};
  for (const Index j : order) sorted.covariances.push_back(mixture.covariances[j]);
  judge_shapes(fit, sorted);
  if (fit.options.polish && !fit.rows.workers().cancelled()) judge_number(fit, sorted);
  const Matrix<double> blur = as_type(fit.regularizer.type, fit.regularizer.blur, fit.rows.cols());
  for (Matrix<double>& c : sorted.covariances) {
    // No component is left narrower than the rounding can show.
    const RowVector<double> own = variances_of(c, blur.cols());
    const RowVector<double> added = variances_of(blur, blur.cols());
    const Matrix<double> lifted =
        c - as_type(fit.regularizer.type, (own - added).cwiseMin(added).cwiseMax(0), blur.cols());
    if (std::isfinite(CovarianceFactor(lifted - blur / 2, fit.rows.cols()).log_determinant)) c = lifted;
  }
  if (!fit.options.polish || largest_size(blur) > 0) sorted = scored(fit.rows, fit.regularizer, std::move(sorted));
  sorted.means.rowwise() += fit.rows.origin();
  sorted.report.passes = fit.rows.passes() - fit.earlier_passes;
  fit.rows.workers().record_cancel(sorted.report);
  return sorted;
}

inline Mixture polished_and_judged(const MixtureFit& fit, const Mixture& start) {
  return judged(fit, fit.options.polish ? fit.polished(start, fit.options.max_iterations) : start);
}

}  // namespace latent::detail

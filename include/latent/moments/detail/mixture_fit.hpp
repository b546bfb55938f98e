#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/top_indices.hpp>
#include <latent/moments/detail/mixture_moves.hpp>
#include <latent/moments/detail/resolution.hpp>
#include <limits>
#include <utility>

namespace latent::detail {

/// A smaller share of the rows may be outliers, or lie on a plane by chance.
inline constexpr double stray_share = 0.05;

/// What the stages of one fit share, and the last of them: the polish and the verdict.
class MixtureFit {
 public:
  /// Checks and centres the rows.
  MixtureFit(DenseReader& all_rows, Index components, const MixtureOptions& fit_options)
      : rows(all_rows),
        k(components),
        options(fit_options),
        variances(checked_variances(all_rows)),
        sample(subsample(rows, positive_variances(), verdict_size())),
        resolution(sample.rows, variances, rows.total_weight() != static_cast<double>(rows.used_rows())),
        regularizer{options.covariance, positive_variances(),
                    (1e-12 * positive_variances()).cwiseMax(options.variance_floor.value_or(0)),
                    options.variance_floor ? 0 : 1e-6,
                    (options.polish && !options.variance_floor ? 1 : 0) * resolution.rounding} {
    require(static_cast<double>(k) * static_cast<double>(regularizer.width()) <= 1e8, k,
            " covariances of this type in ", rows.cols(),
            " dimensions hold over 1e8 numbers, but must not; use diagonal or spherical ones");
  }

  /// As many rows as are wanted, within an eighth of the data's memory or 16 MB.
  [[nodiscard]] Index sample_size(Index wanted) const {
    return std::max(20 * k, std::min(wanted, std::max(rows.used_rows() / 8, (Index{1} << 21) / rows.cols())));
  }

  /// For comparing mixtures. Flags and ratings must not lead, nor a narrow component gain by its floor where columns
  /// are collinear.
  [[nodiscard]] Regularizer coarse_regularizer() const {
    Regularizer coarse = regularizer;
    coarse.blur = resolution.coarse;
    coarse.own_share = 0;
    return coarse;
  }

  /// The sample, once it has about this many rows, with copies counted once.
  [[nodiscard]] Subsample distinct_sample(Index wanted) {
    const Index at_hand = sample.rows.rows();
    if (at_hand < rows.used_rows() && (wanted >= rows.used_rows() || 2 * wanted > 3 * at_hand))
      sample = subsample(rows, regularizer.variances, wanted);
    const bool rows_can_coincide = resolution.log_cells < 2 * std::log(rows.sample_size());  // as birthdays do
    return without_copies(sample, regularizer.variances, rows_can_coincide);
  }

  [[nodiscard]] Mixture polished(Mixture mixture, Index steps) const {
    return em(rows, regularizer, std::move(mixture), std::min(steps, options.max_iterations), options.tolerance,
              "polish");
  }

  [[nodiscard]] bool has_too_few_rows(const Mixture& mixture, Index j) const {
    return mixture.weights[j] * rows.sample_size() < fewest_members(regularizer.type, rows.cols());
  }

  /// Of a finished mixture, for each row. Neither tied values nor stray rows can gain by a narrow component.
  [[nodiscard]] double coarse_log_likelihood(Mixture mixture) const {
    constexpr Index steps = 3;
    const Regularizer coarse = coarse_regularizer();
    mixture.means.rowwise() -= rows.origin();
    for (Matrix<double>& c : mixture.covariances) c += as_type(coarse.type, coarse.blur, rows.cols());
    std::vector<Index> narrow;
    for (const Finding& finding : mixture.report.findings) {
      if (finding.code == FindingCode::collapsed) narrow = finding.components;
    }
    mixture = em(rows, coarse, std::move(mixture), steps, options.tolerance, "comparison");
    const Matrix<double> pooled = pooled_covariance(mixture);
    for (Index j = 0; j < k; ++j) {
      if (has_too_few_rows(mixture, j) || (std::ranges::count(narrow, j) > 0 && mixture.weights[j] < stray_share))
        mixture.covariances[j] = pooled;
    }
    return expect(rows, coarse, Densities(mixture, coarse.blur), k).log_likelihood;
  }

  /// Sorts the components, says whether the data supports them, and takes them back from the rows' origin and blur.
  [[nodiscard]] Mixture finished(const Mixture& mixture) const {
    const std::vector<Index> order = top_indices(mixture.weights, k);
    Mixture sorted{tabulate(k, [&](Index j) { return mixture.weights[order[j]]; }),
                   pick_rows(mixture.means, order),
                   {},
                   mixture.report};
    for (const Index j : order) sorted.covariances.push_back(mixture.covariances[j]);
    judge_shapes(sorted);
    if (options.polish && !rows.workers().cancelled()) judge_number(sorted);
    const Matrix<double> blur = as_type(regularizer.type, regularizer.blur, rows.cols());
    for (Matrix<double>& c : sorted.covariances) {
      // No component is left narrower than the rounding can show.
      const RowVector<double> own = variances_of(c, blur.cols());
      const RowVector<double> added = variances_of(blur, blur.cols());
      const Matrix<double> lifted =
          c - as_type(regularizer.type, (own - added).cwiseMin(added).cwiseMax(0), blur.cols());
      if (std::isfinite(CovarianceFactor(lifted - blur / 2, rows.cols()).log_determinant)) c = lifted;
    }
    if (!options.polish || largest_size(blur) > 0) sorted = scored(rows, regularizer, std::move(sorted));
    sorted.means.rowwise() += rows.origin();
    sorted.report.passes = rows.passes() - earlier_passes;
    rows.workers().record_cancel(sorted.report);
    return sorted;
  }

  const DenseReader& rows;
  Index k;
  const MixtureOptions& options;
  Index earlier_passes = rows.passes();
  /// Of the columns; 0 for a constant one.
  RowVector<double> variances;
  Subsample sample;
  Resolution resolution;
  Regularizer regularizer;

 private:
  RowVector<double> checked_variances(DenseReader& all_rows) const {
    check_not_empty("X", rows);
    check_at_least("max_iterations", options.max_iterations, Index{1});
    check_at_least("tolerance", options.tolerance, 0.0);
    check_at_least("variance_floor", options.variance_floor.value_or(0), 0.0);
    RowVector<double> own = all_rows.centre();
    check_between("k", k, 1, rows.used_rows(), "the number of rows");
    return own;
  }

  /// Enough rows to show a component that holds two groups, yet few beside the passes over all of them.
  [[nodiscard]] Index verdict_size() const {
    return sample_size(std::clamp<Index>(rows.used_rows() / 20, 1000, std::max<Index>(2000, 100 * k)));
  }

  /// A constant column borrows the least variance of the others.
  [[nodiscard]] RowVector<double> positive_variances() const {
    const double largest = largest_size(variances);
    return variances.cwiseMax(
        largest == 0 ? 1 : entrywise(variances, [&](double own) { return own > 0 ? own : largest; }).minCoeff());
  }

  /// In how many directions a covariance is little more than its floor. Discrete columns do not count.
  [[nodiscard]] Index flat_directions(const Matrix<double>& covariance) const {
    constexpr double margin = 10;
    const Index d = rows.cols();
    const RowVector<double> own = variances_of(covariance, d);
    const RowVector<double> least = margin * (regularizer.floor + regularizer.own_share * own);
    const RowVector<double> change = tabulate(
        d, [&](Index i) { return resolution.is_discrete[i] ? regularizer.variances[i] : -regularizer.blur[i]; });
    const Matrix<double> root = CovarianceFactor(covariance + as_type(regularizer.type, change, d), d).root;
    return count_where(d, [&](Index i) {
      const double precision = squared(root(root.rows() > 1 ? i : 0, i));
      return !resolution.is_discrete[i] && !(precision > 0 && precision * least[i] < 1);
    });
  }

  void judge_shapes(Mixture& mixture) const {
    Mixture whole = mixture;
    for (Index j = 1; j < k; ++j) {
      const MergedGaussian both(whole, 0, j);
      whole.weights[0] += whole.weights[j];
      whole.means.row(0) += both.share * both.offset;
      whole.covariances[0] = both.covariance;
    }
    const Index flat_in_all = flat_directions(whole.covariances[0]);
    for (Index j = 0; j < k; ++j) {
      const double members = mixture.weights[j] * rows.sample_size();
      if (has_too_few_rows(mixture, j)) {
        mixture.report
            .flag(FindingCode::too_little_data, "component ", j, " rests on ", std::round(10 * members) / 10,
                  " rows, too few for its covariance; use fewer components or simpler covariances, or remove outliers")
            .components.push_back(j);
        if (!has_too_few_rows(mixture, 0))
          mixture.report
              .note(FindingCode::too_many_components, "k is too high, unless the rows of component ", j,
                    " are outliers")
              .components.push_back(j);
      } else if (const Index flat = flat_directions(mixture.covariances[j]); flat > flat_in_all) {
        mixture.report
            .flag(FindingCode::collapsed, "component ", j,
                  flat == rows.cols() ? " sits on one point" : " has collapsed onto a line or plane",
                  ", so its width there is just the floor; look for repeated values, or use fewer components")
            .components.push_back(j);
      }
    }
  }

  /// From the prices of splits and merges in the sample. A merge that seems free is tried on all the rows.
  void judge_number(Mixture& mixture) const {
    constexpr Index confirming_steps = 2;
    MixtureMoves moves(rows.workers(), sample, regularizer);
    const Clustering seen = moves.evaluated(mixture);
    MixtureReport& report = mixture.report;
    const std::vector<MergePrice> merges = moves.merges(seen);
    if (const auto spare = std::ranges::find_if(merges, &MergePrice::is_spare); spare != merges.end()) {
      const double members = (mixture.weights[spare->first] + mixture.weights[spare->second]) * rows.sample_size();
      const double chance = chance_gain(parameter_count(regularizer.type, 1, rows.cols()) + 1, members);
      const auto loss = [&] {
        const Mixture fewer = polished(moves.merged(seen, numbers_after({spare, 1}, k, 1)).mixture, confirming_steps);
        return (report.log_likelihood - fewer.report.log_likelihood) * rows.sample_size();
      };
      // EM wins back under a nat for each row.
      const double least_loss = spare->loss * rows.sample_size() / moves.rows().total_weight() - members;
      if (least_loss < chance && loss() < chance) flag_spare(*spare, "components", report);
    }
    moves.regularizer = coarse_regularizer();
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
};

/// Rounding to float must leave a full covariance positive definite, so its diagonal is raised by as much as that
/// needs.
template <Real S>
GaussianMixture<S> cast_mixture(const Mixture& mixture) {
  GaussianMixture<S> model{mixture.weights.cast<S>(), mixture.means.cast<S>(), {}, mixture.report};
  for (const Matrix<double>& c : mixture.covariances) {
    Matrix<S>& own = model.covariances.emplace_back(c.cast<S>());
    if (c.rows() > 1 && !std::isfinite(CovarianceFactor(own.template cast<double>(), c.rows()).log_determinant)) {
      own.diagonal() *= 1 + static_cast<S>(c.rows()) * std::numeric_limits<S>::epsilon();
    }
  }
  return model;
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/robust/detail/components.hpp>
#include <latent/robust/detail/kept_rows.hpp>
#include <vector>

namespace latent::detail {

/// The top eigenvalue that m standard Gaussian rows in d dimensions seldom exceed.
inline double gaussian_edge(Index d, Index m) {
  return std::pow(1 + (std::sqrt(static_cast<double>(d)) + 2) / std::sqrt(static_cast<double>(m)), 2);
}

/// The places of the fewest scores without which the mean of the rest is at most `target`; but at least one, and at
/// most `most`. Ties go to the earlier row.
inline std::vector<Index> worst_scores(const Vector<double>& scores, double target, Index most,
                                       const Team& team = solo) {
  const Descending all(team, {scores.begin(), scores.end()});
  const double excess = team.total(scores.sum()) - target * static_cast<double>(all.size());
  const Index needed = all.fewest([&](double score) { return std::max(0.0, score - target); }, excess);
  const Index count = std::min({std::max<Index>(needed, 1), most, all.size()});
  if (count <= 0) return {};
  const double least = all[count - 1];
  const Index earlier_ties = team.before((scores.array() == least).count());
  Index ties = count - all.count_above(least) - earlier_ties;
  std::vector<Index> worst;
  for (Index i = 0; i < scores.size(); ++i) {
    if (scores[i] > least || (scores[i] == least && ties-- > 0)) worst.push_back(i);
  }
  return worst;
}

/// The map that whitens a covariance given as a 1 x 1 variance, 1 x d variances, or d x d. Where it is singular, the
/// map magnifies 1e5 times.
inline RowMap whitening_map(const Matrix<double>& covariance, Index d, double unit) {
  const bool is_full = covariance.rows() == d && covariance.cols() == d;
  require(is_full || (covariance.rows() == 1 && (covariance.cols() == 1 || covariance.cols() == d)), "covariance is ",
          covariance.rows(), " x ", covariance.cols(), ", but must be 1 x 1, 1 x ", d, " or ", d, " x ", d);
  check_block("covariance", covariance, is_full ? Sign::any : Sign::nonnegative, 0);
  Vector<double> variances(d);
  for (Index j = 0; j < d; ++j) variances[j] = is_full ? covariance(j, j) : covariance(0, j % covariance.cols());
  require(variances.minCoeff() >= 0 && variances.maxCoeff() > 0,
          "covariance must have nonnegative variances, and a positive one");
  const Vector<double> scales =
      (variances.array() > 0).select(variances, 1e-10 * variances.maxCoeff()).cwiseSqrt().cwiseInverse();
  if (!is_full) return {unit * scales};
  Matrix<double> correlations = scales.asDiagonal() * covariance * scales.asDiagonal();
  correlations.diagonal().setConstant(1 + 1e-10);
  const Matrix<double> root = inverse_cholesky(correlations);
  require(root.diagonal().minCoeff() > 0 && (correlations - correlations.transpose()).cwiseAbs().maxCoeff() < 1e-5,
          "covariance must be symmetric and positive semidefinite");
  return {unit * scales, root};
}

/// The filter for clean rows that are white through the map (Diakonikolas et al. 2017). While some variances are over
/// `slack` times what sampling explains, it drops the rows that add most to them. Their scores weigh each such
/// direction by the exponential of its variance, which deals with many at once (Dong, Hopkins, Li 2019). Returns those
/// directions.
inline Matrix<double> spectral_filter(KeptRows& kept, const RowMap& row_map, double slack, Report& report) {
  const DenseReader& x = kept.data();
  Matrix<double> directions;
  for (;; ++report.iterations) {
    const Components top = components_of(kept, row_map, std::min<Index>(20, x.cols()));
    const double edge = slack * gaussian_edge(x.cols(), kept.size());
    const Index k = x.team().agreed((top.variances.array() > edge).count());
    if (k == 0) break;
    if (kept.budget_left() == 0 || report.iterations == 100) {
      report.flag(FindingCode::outliers, "a variance is still ", top.variances[0],
                  " times what the covariance says, so there "
                  "is no certificate: epsilon or the covariance is too small");
      break;
    }
    if (!x.workers().proceed({"filter", kept.dropped(), kept.budget()}, report)) break;
    const Matrix<double> projections = project(x, kept.rows(), kept.mean(), top.directions.leftCols(k));
    const Vector<double> weights = (4 * top.variances.head(k).array() / top.variances[0]).exp();
    Vector<double> scores = Vector<double>::Zero(projections.rows());
    for (Index j = 0; j < k; ++j) {
      scores.array() += weights[j] / weights.sum() *
                        (projections.col(j).array() - quantile_of(x.team(), column_of(projections, j), 0.5)).square();
    }
    // Stopping at the edge would leave as many outliers as can hide there.
    const double target = 1 + (edge / slack - 1) / 4;
    kept.drop(
        kept.rows_at(worst_scores(scores, target, std::min(kept.budget_left(), kept.budget() / 2 + 1), x.team())));
    if (directions.cols() < 200) directions = side_by_side(directions, top.directions.leftCols(k));
  }
  return directions;
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/products.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/khatri_rao.hpp>
#include <latent/robust/detail/concentrate.hpp>
#include <latent/robust/detail/ellipsoid.hpp>
#include <latent/robust/detail/fourth_moment.hpp>
#include <latent/robust/detail/kept_rows.hpp>
#include <latent/robust/detail/robust_covariance-inl.hpp>
#include <latent/robust/detail/robust_mean-inl.hpp>
#include <latent/robust/robust_moments.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

inline RobustMoments robust_moments(DenseReader picker, double epsilon, const RobustMomentsOptions& options) {
  check_covariance_size(picker);
  if (options.max_kurtosis != 0) check_at_least("max_kurtosis", options.max_kurtosis, 3.0);
  const Workers& workers = picker.workers();
  RobustMoments result;
  std::vector<Index>& kept = result.kept;
  kept = without_groups(picker, epsilon, result.report);
  const Matrix<double> x = all_rows(picker);
  const Index n = x.rows();
  const Index d = x.cols();
  const Index budget = budget_of(epsilon, n);
  // The groups that were dropped may be a mixture's own. All but the gross ones are let back in.
  Ellipsoid fit = concentrate(workers, x, Ellipsoid::of(workers, pick_rows(x, kept)), n - budget, 3);
  // Trimming leaves next to no variance in a column of mostly zeros, so its other values give it a scale.
  Matrix<double> covariance = fit.covariance;
  for (Index j = 0; j < d; ++j) {
    std::vector<double> sizes = column_of(x, j);
    std::erase(sizes, 0.0);
    for (double& size : sizes) size = std::abs(size);
    if (2 * std::ssize(sizes) < n) covariance(j, j) += std::pow(median_of(sizes), 2);
  }
  fit = {fit.mean, covariance};
  const Vector<double> lengths = (x.rowwise() - fit.mean).rowwise().norm();
  const Vector<double> distances = fit.distances(workers, x);
  const auto edge = [&](const Vector<double>& values) {
    return quantile_of({values.begin(), values.end()},
                       1 - (static_cast<double>(budget) + 0.5) / static_cast<double>(n));
  };
  const double usual_length = edge(lengths);
  const double usual_distance = edge(distances);
  kept = all_indices(n);
  std::erase_if(kept, [&](Index i) { return distances[i] > (lengths[i] > 2 * usual_length ? 3 : 8) * usual_distance; });
  if (options.max_kurtosis > 0)
    fourth_moment_filter(workers, x, (options.max_kurtosis - 1) / 2, budget, kept, result.report);

  const Matrix<double> rows = pick_rows(x, kept);
  fit = Ellipsoid::of(workers, rows);
  result.weights = indicator(kept, n);
  result.mean = picker.origin() + picker.unit() * fit.mean;
  result.covariance = picker.unit() * picker.unit() * fit.covariance;
  result.report.passes = picker.passes();
  result.report.residual = 1 - result.weights.mean();
  if (d > 48) return result;
  const Matrix<double> centred = picker.unit() * (rows.rowwise() - fit.mean);
  Matrix<double> third = Matrix<double>::Zero(d, d * d);
  Matrix<double> fourth = Matrix<double>::Zero(d * d, d * d);
  for (Index first = 0; first < rows.rows(); first += product_block) {
    const Matrix<double> block = centred.middleRows(first, std::min(product_block, rows.rows() - first));
    const Matrix<double> columns = block.transpose();
    const Matrix<double> pairs = latent::khatri_rao(columns, columns);
    add_product(third, 1 / static_cast<double>(rows.rows()), block.transpose(), pairs.transpose());
    add_product(fourth, 1 / static_cast<double>(rows.rows()), pairs, pairs.transpose(), Part::lower);
  }
  result.third = {{d, d, d}, third};
  result.fourth = {{d, d, d, d}, mirrored(std::move(fourth))};
  return result;
}

}  // namespace latent::detail

namespace latent::detail::erased {

LATENT_LINKED RobustMoments robust_moments(const DenseSource& x, double epsilon, const RobustMomentsOptions& options) {
  const Workers workers(options.run);
  return detail::robust_moments({workers, x}, epsilon, options);
}

}  // namespace latent::detail::erased

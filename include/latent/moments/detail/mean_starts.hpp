#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/moments/detail/gaussian_mixture.hpp>
#include <latent/moments/detail/sample_moments.hpp>
#include <latent/moments/detail/three_views.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <latent/tensor/detail/decompose_moments.hpp>

/// Estimates from moments for mixtures whose means differ, on centred rows. Variances may come out negative.
namespace latent::detail {

/// Hsu and Kakade's (2013) estimate for 2 <= k <= d spherical Gaussians, of any variances, with affinely independent
/// means.
///
/// The means span the top k - 1 principal axes. With y the coordinates there and z = (1, y), the moments of z are those
/// of its means plus noise terms, and the rows' squared distance q from that span measures the noise.
inline Mixture spherical_start(const DenseReader& rows, double total_variance, Index k) {
  const Eigenpairs<double> axes = principal_axes(rows, k - 1);
  const auto outside = static_cast<double>(rows.cols() - k + 1);
  const double noise = std::max(total_variance - axes.values.sum(), 0.0) / outside;
  const double unit = std::sqrt(total_variance);
  const Matrix<double> to_axes = axes.vectors.transpose() / unit;
  const auto z_and_q = [&](const Matrix<double>& x) {
    const Matrix<double> y = multiply(to_axes, x);
    Matrix<double> features(k + 1, x.cols());
    std::copy_n(y.data(), y.size(), std::fill_n(features.data(), x.cols(), 1));
    const RowVector<double> whole = squared_lengths(x);
    const RowVector<double> inside = squared_lengths(y);
    for (Index i = 0; i < x.cols(); ++i) features(k, i) = (whole[i] / (unit * unit) - inside[i]) / outside;
    return features;
  };
  const Tensor<double> moment = sample_moment(rows, z_and_q, k + 1, 3);

  Matrix<double> second(k, k);
  Tensor<double> third({k, k, k});
  RowVector<double> noise_by_mean(k);  // sum_j w_j variance_j E[z | j]
  for (Index i = 0; i < k; ++i) {
    noise_by_mean[i] = moment(0, k, i);
    for (Index j = 0; j < k; ++j) {
      second(i, j) = moment(0, i, j);
      std::copy_n(&moment(i, j, 0), k, &third(i, j, 0));
    }
  }
  Matrix<double> noisy_axes = identity(k);
  noisy_axes(0, 0) = 0;
  second -= noise_by_mean[0] * noisy_axes;
  add_rotations(-1, outer_product(noisy_axes, noise_by_mean), third);

  const MomentFit fit = decompose_moments(rows.workers(), second, third);
  const Vector<double> weighted_variances = solve(fit.components.transpose(), noise_by_mean.transpose());
  Mixture mixture{fit.weights,
                  multiply(fit.components.rightCols(k - 1), axes.vectors.transpose()) * unit,
                  {},
                  {fit.report, MixtureStart::spherical_moments}};
  for (Index j = 0; j < k; ++j) {
    const double own = fit.weights[j] > 0 ? unit * unit * weighted_variances[j] / fit.weights[j] : noise;
    mixture.covariances.emplace_back(Matrix<double>::Constant(1, 1, own));
  }
  return mixture;
}

/// For axis-aligned Gaussians, any three disjoint groups of coordinates are independent views. Each needs k - 1 of
/// them.
inline Mixture axis_aligned_start(const DenseReader& rows, Index k) {
  const Index d = rows.cols();
  Views views;
  for (Index v = 0, first = 0; v < 3; first = views.ranges[v++].end)
    views.ranges[v] = {first, first + 1 + divide_up(d - v, 3)};
  for (Index column = 0; column < d; ++column) views.of_column.push_back(column % 3);
  views.stacked = [ranges = views.ranges](const Matrix<double>& x) {
    Matrix<double> features = Matrix<double>::Ones(x.rows() + 3, x.cols());
    for (Index column = 0; column < x.rows(); ++column)
      features.row(ranges[column % 3].begin + 1 + column / 3) = x.row(column);
    return features;
  };
  const ViewMixture fit = fit_views(rows, views, k);
  Mixture mixture{fit.weights, fit.means, {}, {fit.report, MixtureStart::view_moments}};
  for (Index j = 0; j < k; ++j) mixture.covariances.emplace_back(fit.variances.row(j));
  return mixture;
}

}  // namespace latent::detail

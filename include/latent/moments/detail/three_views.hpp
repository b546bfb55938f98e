#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/linalg/detail/weighted_products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/moments/detail/sample_moments.hpp>
#include <latent/tensor/detail/decompose_moments.hpp>
#include <latent/tensor/detail/decompose_views.hpp>
#include <latent/tensor/detail/target.hpp>
#include <utility>
#include <vector>

/// Mixtures seen through three views that are independent given the component (Anandkumar, Hsu, Kakade 2012).
namespace latent::detail {

/// Three views of a block, one under another. Each has a constant among its features.
struct Views {
  Features stacked = {};
  std::array<Range, 3> ranges = {};
  /// The view that each column of the data went into.
  std::vector<Index> of_column = {};
};

struct CanonicalMaps {
  /// For each view, to the k combinations of its features that are white, and the most correlated with the others.
  std::array<Matrix<double>, 3> maps = {};
  /// The views whose k-th correlation stands above what chance gives.
  int clear_views = 0;
};

inline CanonicalMaps canonical_maps(const Matrix<double>& second, const Views& views, Index k, double sample_size) {
  const auto cross = [&](Index v, Index u) {
    return Matrix<double>(
        second.block(views.ranges[v].begin, views.ranges[u].begin, views.ranges[v].size(), views.ranges[u].size()));
  };
  std::array<Matrix<double>, 3> white;
  for (Index v = 0; v < 3; ++v) white[v] = full_whitening(cross(v, v), diagonal_of(cross(v, v)), 1e-10).map;
  CanonicalMaps canonical;
  for (Index v = 0; v < 3; ++v) {
    Matrix<double> shared = Matrix<double>::Zero(white[v].cols(), white[v].cols());
    for (const Index u : {(v + 1) % 3, (v + 2) % 3}) {
      const Matrix<double> correlations = multiply(white[v].transpose(), multiply(cross(v, u), white[u]));
      add_product(shared, 1, correlations, correlations.transpose());
    }
    const Eigenpairs<double> pairs = eigenpairs(shared);
    canonical.maps[v] = multiply(white[v], pairs.vectors.leftCols(std::min(k, shared.rows()))).transpose();
    const Index others = white[0].cols() + white[1].cols() + white[2].cols() - shared.rows();
    const double by_chance = 1.3 * std::pow(std::sqrt(shared.rows()) + std::sqrt(others), 2) / sample_size;
    if (k == 1 || (shared.rows() >= k && pairs.values[k - 1] > by_chance)) ++canonical.clear_views;
  }
  return canonical;
}

/// Each component's weight, and the mean and variance of each column of the data, about the rows' origin.
struct ViewMixture {
  Vector<double> weights = {};
  Matrix<double> means = {};
  Matrix<double> variances = {};
  Report report = {};
};

/// Takes three passes. The dual basis of a view's means turns its features into memberships that are right on average,
/// and independent of the other views; so weighting by them gives any moment of another view's columns.
inline ViewMixture fit_views(const DenseReader& rows, const Views& views, Index k) {
  const Matrix<double> second = as_square(sample_moment(rows, views.stacked, views.ranges[2].end, 2));
  const CanonicalMaps canonical = canonical_maps(second, views, k, rows.sample_size());
  const std::array<Matrix<double>, 3>& maps = canonical.maps;
  const auto project = [&](const std::array<Matrix<double>, 3>& by, const Matrix<double>& x) {
    const Matrix<double> features = views.stacked(x);
    std::array<Matrix<double>, 3> y;
    for (Index v = 0; v < 3; ++v) y[v] = multiply(by[v], rows_in(features, views.ranges[v]));
    return y;
  };
  const Shape shape{maps[0].rows(), maps[1].rows(), maps[2].rows()};
  Matrix<double> third = rows.mean(shape[0] * shape[1], shape[2], [&](const RowBlock& block, Matrix<double>& sum) {
    const auto y = project(maps, block.x);
    add_outer_products(y[0], y[1], scaled_columns(y[2], block.weights), sum);
  });
  std::array<Vector<double>, 3> units;  // of white features, their mean
  for (Index v = 0; v < 3; ++v)
    units[v] = times_vector(maps[v], tabulate(views.ranges[v].size(), [&](Index i) {
                              return second(views.ranges[v].begin + i, views.ranges[0].begin);
                            }));
  const ViewFit fit =
      decompose_views(DenseTarget<double>(rows.workers(), Tensor<double>(shape, std::move(third))), units, k, false);

  // The shorter a dual vector, the less noisy its membership. A view of under k features has none.
  std::array<Matrix<double>, 3> duals;
  Matrix<double> trust = Matrix<double>::Zero(3, k);
  for (Index v = 0; v < 3; ++v) {
    const Matrix<double> dual = divide_by_gram(fit.means[v], multiply(fit.means[v].transpose(), fit.means[v]));
    duals[v] = multiply(dual.transpose(), maps[v]);
    if (shape[v] == k)
      trust.row(v) = entrywise(squared_lengths(dual), [](double square) { return 1 / std::max(square, 1e-12); });
  }
  const Index d = rows.cols();
  const Matrix<double> sums = rows.mean(2 * d + 1, 3 * k, [&](const RowBlock& block, Matrix<double>& sum) {
    Matrix<double> powers(2 * d + 1, block.x.cols());
    set_products(block.x.data(), block.x.data(), std::copy_n(block.x.data(), block.x.size(), powers.data()),
                 block.x.size());
    std::fill_n(row_of(powers, 2 * d), powers.cols(), 1);
    const auto memberships = project(duals, block.x);
    for (Index v = 0; v < 3; ++v)
      add_weighted_products(strided<double>(sum).corner(0, v * k, sum.rows(), k), powers, block.weights.data(),
                            memberships[v]);
  });
  ViewMixture mixture{fit.weights, Matrix<double>(k, d), Matrix<double>(k, d), fit.report};
  for (Index column = 0; column < d; ++column) {
    for (Index j = 0; j < k; ++j) {
      const auto through_other_views = [&](Index row) {
        return sum_over(3,
                        [&](Index v) { return v == views.of_column[column] ? 0 : trust(v, j) * sums(row, v * k + j); });
      };
      const double scale = inverse_or_zero(through_other_views(2 * d));
      const double mean = mixture.means(j, column) = scale * through_other_views(column);
      mixture.variances(j, column) = scale * through_other_views(d + column) - mean * mean;
    }
  }
  if (canonical.clear_views < 2) {
    mixture.report.forget_findings();
    mixture.report.flag(
        FindingCode::too_many_components, "the views share under ", k - 1,
        " directions of variation that stand above chance; use fewer components, or more rows or views");
  }
  return mixture;
}

}  // namespace latent::detail

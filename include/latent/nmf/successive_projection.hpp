#pragma once

#include <cmath>
#include <latent/core/checks.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/reductions.hpp>
#include <latent/nmf/vertices.hpp>
#include <vector>

namespace latent {

struct ProjectionOptions {
  /// The rows are convex combinations of k vertices that need only be affinely independent, so k may be d + 1.
  bool affine = false;
  /// Each vertex is the mean of up to this many rows, those farthest in its anchor's direction.
  Index smoothing = 1;
  /// Each row's noise, as a positive standard deviation per coordinate. If given, a row must stand out by more than its
  /// noise to be an anchor, and smoothing averages only rows within noise of the anchor, the precise ones weighing
  /// more.
  Vector<double> noise = {};
  /// Rows that are known to be vertices. They come first, and are not smoothed.
  std::vector<Index> known = {};
  Run run = {};
};

namespace detail {

/// A row is credited with its distance less this many deviations: the farthest of many noisy rows is a lucky one.
inline constexpr double noise_discount = 3;
/// Rows that fall short of the anchor by up to this many of its deviations may be the same point.
inline constexpr double noise_window = 2;

/// The mean of the rows that reach about as far as the anchor along `direction`.
template <Rows View>
RowVector<double> smoothed_vertex(const Workers& workers, const View& x, Index anchor,
                                  const RowVector<double>& direction, const ProjectionOptions& options) {
  const bool noisy = options.noise.size() > 0;
  Vector<double> reach = product(workers, x, as_column(direction.data(), x.cols()));
  Index count = options.smoothing;
  if (noisy) {
    reach -= noise_discount * options.noise;
    const double bar = reach[anchor] - noise_window * options.noise[anchor];
    count = std::min(count, count_where(reach.size(), [&](Index i) { return reach[i] >= bar; }));
  }
  RowVector<double> sum = RowVector<double>::Zero(x.cols());
  double total = 0;
  for (const Index row : top_indices(reach, count)) {
    const double weight = noisy ? 1 / options.noise[row] : 1;
    add_scaled(weight, dense_row(x, row).data(), sum.data(), sum.size());
    total += weight;
  }
  return sum / total;
}

template <Rows View>
Vertices<double> successive_projection(const Workers& workers, const View& x, Index k,
                                       const ProjectionOptions& options) {
  const Index n = x.rows();
  const Index d = x.cols();
  RowVector<double> origin = RowVector<double>::Zero(x.cols());
  if (options.affine)
    origin = Vector<double>(
        transposed_product(workers, x, Matrix<double>(Matrix<double>::Constant(n, 1, 1.0 / static_cast<double>(n)))));
  Vector<double> squared_heights = squared_distances(workers, x, origin);
  const double extent = std::sqrt(std::max(squared_heights.maxCoeff(), std::numeric_limits<double>::min()));

  Matrix<double> span = Matrix<double>::Zero(k, x.cols());  // orthonormal rows, or zero ones
  const auto off_span = [&](const RowVector<double>& point) {
    RowVector<double> rest = point - origin;
    for (Index j = 0; j < k; ++j) add_scaled(-dot(rest.data(), &span(j, 0), d), &span(j, 0), rest.data(), d);
    return rest;
  };

  Vertices<double> found{Matrix<double>(k, x.cols())};
  for (Index j = 0; j < k; ++j) {
    const bool known = j < std::ssize(options.known);
    Vector<double> credit = entrywise(squared_heights, [](double square) { return std::sqrt(positive_part(square)); });
    if (options.noise.size() > 0) credit -= noise_discount * options.noise;
    const Index anchor = known ? options.known[j] : best_unused_row(credit, found.anchors);
    found.anchors.push_back(anchor);

    RowVector<double> vertex = dense_row(x, anchor);
    RowVector<double> rest = off_span(vertex);
    if (!known && options.smoothing > 1 && rest.norm() > negligible_distance<typename View::Scalar> * extent) {
      vertex = smoothed_vertex(workers, x, anchor, rest.normalized(), options);
      rest = off_span(vertex);
      ++found.report.passes;
    }
    found.vertices.row(j) = vertex;

    ++found.report.passes;
    if (options.affine && j == 0) {
      origin = vertex;
      squared_heights = squared_distances(workers, x, origin);
      found.report.iterations = 1;
    } else if (count_vertex<typename View::Scalar>(found.report, rest.norm() / extent, k)) {
      span.row(j) = rest.normalized();
      const Matrix<double> along = product(workers, x, as_column(&span(j, 0), d));
      const double offset = dot(origin.data(), &span(j, 0), d);
      for (Index i = 0; i < n; ++i) squared_heights[i] -= squared(along(i, 0) - offset);
    }
  }
  return found;
}

}  // namespace detail

/// The k rows of X (n x d, dense or sparse) of which the others are mixtures: take the longest row, project it out of
/// all rows, and repeat.
///
/// Assumes X = W H + noise, where H has k independent rows, W >= 0 has row sums of at most 1, and each row of H occurs
/// pure in X. Then the plain form finds the pure rows exactly, and under noise to O(noise cond(H)^2) (Gillis, Vavasis
/// 2014). Smoothing follows Nadisic, Gillis and Kervazo (2023); choosing it from `noise` is a heuristic.
/// Costs O(k nonzeros + d k^2) and never copies X.
template <MatrixInput M>
Vertices<ScalarOf<M>> successive_projection(const M& x, Index k, const ProjectionOptions& options = {}) {
  const Workers workers(options.run);
  const auto source = rows_of(x);
  detail::check_not_empty("X", source);
  detail::check_between("k", k, 1, std::min(source.rows(), source.cols() + (options.affine ? 1 : 0)),
                        "the most that X's shape allows");
  detail::check_at_least("smoothing", options.smoothing, Index{1});
  detail::check_between("the size of known", std::ssize(options.known), 0, k, "k");
  detail::check_distinct("known", options.known, source.rows());
  const Vector<double>& noise = options.noise;
  detail::require(noise.size() == 0 || (noise.size() == source.rows() && noise.allFinite() && noise.minCoeff() > 0),
                  "noise has ", noise.size(), " entries, but must have none, or a positive one for each row of X");
  detail::check_entries(workers, "X", source.view(), detail::Sign::any);
  return detail::cast_vertices<ScalarOf<M>>(detail::successive_projection(workers, source.view(), k, options));
}

}  // namespace latent

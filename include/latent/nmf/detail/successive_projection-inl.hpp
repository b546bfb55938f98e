#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/nmf/detail/vertices.hpp>
#include <latent/nmf/successive_projection.hpp>
#include <latent/nmf/vertices.hpp>
#include <limits>

namespace latent::detail {

/// A row is credited with its distance less this many deviations: the farthest of many noisy rows is a lucky one.
inline constexpr double noise_discount = 3;
/// Rows that fall short of the anchor by up to this many of its deviations may be the same point.
inline constexpr double noise_window = 2;

/// The mean of the rows that reach about as far as the anchor along `direction`.
inline RowVector<double> smoothed_vertex(const Workers& workers, const AnyMatrix& x, Index anchor,
                                         const RowVector<double>& direction, const ProjectionOptions& options) {
  const bool noisy = options.noise.size() > 0;
  Vector<double> reach = x.times(workers, as_column(direction.data(), x.cols()));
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
    add_scaled(weight, x.row(row).data(), sum.data(), sum.size());
    total += weight;
  }
  return sum / total;
}

LATENT_LINKED Vertices<double> successive_projection(const Workers& workers, const AnyMatrix& x, Index k,
                                                     const ProjectionOptions& options) {
  const Index n = x.rows();
  const Index d = x.cols();
  RowVector<double> origin = RowVector<double>::Zero(x.cols());
  if (options.affine)
    origin = Vector<double>(
        x.transposed_times(workers, Matrix<double>(Matrix<double>::Constant(n, 1, 1.0 / static_cast<double>(n)))));
  Vector<double> squared_heights = x.squared_distances(workers, origin);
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

    RowVector<double> vertex = x.row(anchor);
    RowVector<double> rest = off_span(vertex);
    if (!known && options.smoothing > 1 && rest.norm() > negligible_distance(x) * extent) {
      vertex = smoothed_vertex(workers, x, anchor, rest.normalized(), options);
      rest = off_span(vertex);
      ++found.report.passes;
    }
    found.vertices.row(j) = vertex;

    ++found.report.passes;
    if (options.affine && j == 0) {
      origin = vertex;
      squared_heights = x.squared_distances(workers, origin);
      found.report.iterations = 1;
    } else if (count_vertex(x, found.report, rest.norm() / extent, k)) {
      span.row(j) = rest.normalized();
      const Matrix<double> along = x.times(workers, as_column(&span(j, 0), d));
      const double offset = dot(origin.data(), &span(j, 0), d);
      for (Index i = 0; i < n; ++i) squared_heights[i] -= squared(along(i, 0) - offset);
    }
  }
  return found;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
Vertices<S> successive_projection(const AnyMatrix& x, Index k, const ProjectionOptions& options) {
  const Workers workers(options.run);
  check_not_empty("X", x);
  check_between("k", k, 1, std::min(x.rows(), x.cols() + (options.affine ? 1 : 0)), "the most that X's shape allows");
  check_at_least("smoothing", options.smoothing, Index{1});
  check_between("the size of known", std::ssize(options.known), 0, k, "k");
  check_distinct("known", options.known, x.rows());
  const Vector<double>& noise = options.noise;
  require(noise.size() == 0 || (noise.size() == x.rows() && noise.allFinite() && noise.minCoeff() > 0), "noise has ",
          noise.size(), " entries, but must have none, or a positive one for each row of X");
  x.check(workers, "X", Sign::any);
  return cast_vertices<S>(detail::successive_projection(workers, x, k, options));
}
LATENT_INSTANTIATE(successive_projection);

}  // namespace latent::detail::erased

#pragma once

#include <algorithm>
#include <latent/core/detail/linkage.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/products.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/orthonormalize.hpp>
#include <latent/linalg/products.hpp>
#include <limits>
#include <utility>

namespace latent {

namespace detail {

/// Gram-Schmidt carried out on the Gram matrix G = X' X: returns T such that X T has orthonormal columns. A column is
/// left out if what lies outside the span of those before it is within the `rounding` errors of the squared norms.
inline Matrix<double> orthonormalizing_map(const Matrix<double>& g, const Vector<double>& rounding) {
  Matrix<double> maps = Matrix<double>::Zero(g.rows(), g.rows());  // T', filled row by row
  Index rank = 0;
  for (Index j = 0; j < g.rows(); ++j) {
    const Index size = j + 1;
    double* const map = &maps(rank, 0);
    std::fill_n(map, size, 0);
    map[j] = 1;
    for (Index earlier = 0; earlier < rank; ++earlier)
      add_scaled(-dot(&maps(earlier, 0), &g(j, 0), size), &maps(earlier, 0), map, size);
    // Measured afresh: subtracting the overlaps' squares would inherit the errors of an ill-conditioned earlier column.
    const double remainder = sum_over(size, [&](Index i) { return map[i] * dot(&g(i, 0), map, size); });
    if (!(remainder > sum_over(size, [&](Index i) { return squared(map[i]) * rounding[i]; }))) continue;
    set_scaled(inverse_root(remainder), map, map, size);
    ++rank;
  }
  return tabulate(g.rows(), rank, [&](Index i, Index j) { return maps(j, i); });
}

}  // namespace detail

template <Real S>
Matrix<S> orthonormalize(const Workers& workers, Matrix<S> x, const DenseView<S>& against) {
  constexpr double rounding = 100 * std::numeric_limits<S>::epsilon();
  constexpr int max_rounds = 4;
  for (int round = 0; round < max_rounds && x.cols() > 0; ++round) {
    const Matrix<double> overlaps = detail::summed_products(workers, against, detail::dense_view(x), detail::Part::all);
    const Matrix<S>& parts = overlaps.cast<S>();
    workers.for_blocks(x.rows(), detail::product_block, [&](Range rows) {
      detail::add_product(detail::rows_in(x, rows), -1, detail::rows_view(against, rows), parts);
    });
    const Matrix<double> g = gram(workers, x);
    const Vector<double> squared_norms = detail::diagonal_of(g) + detail::column_dots(overlaps, overlaps);
    const Matrix<double> map = detail::orthonormalizing_map(g, rounding * squared_norms);
    x = product(workers, x, Matrix<S>(map.cast<S>()));
    // Rounding errors grew by the factor that the map stretches unit columns. If that is small, they are still small.
    const double stretch = detail::inner_product(squared_norms, detail::row_dots(map, map));
    // So did the errors of `against` itself, by this factor. Above 1 they would grow without end in a basis that is
    // built up.
    const double inherited = detail::multiply(overlaps, map).norm();
    if (stretch <= 16.0 * static_cast<double>(map.cols()) && inherited <= 0.5) break;
  }
  return x;
}
LATENT_INSTANTIATE_OVERLOAD(orthonormalize, Matrix<S>(const Workers&, Matrix<S>, const DenseView<S>&));

}  // namespace latent

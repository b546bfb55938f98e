#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/entrywise.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/spare_matrices.hpp>
#include <limits>
#include <utility>

/// Scaling and summing a plain matrix along its rows or columns, on this thread.
namespace latent::detail {

/// diag(scales) A.
template <Real S>
Matrix<S> scaled_rows(Matrix<S> a, const Vector<double>& scales) {
  for (Index i = 0; i < a.rows(); ++i) set_scaled(static_cast<S>(scales[i]), row_of(a, i), row_of(a, i), a.cols());
  return a;
}

/// A diag(scales), for a plain vector of either shape.
template <class Scales>
Matrix<double> scaled_columns(Matrix<double> a, const Scales& scales) {
  static_assert(Scales::InnerStrideAtCompileTime == 1);
  for (Index i = 0; i < a.rows(); ++i) set_products(row_of(a, i), scales.data(), row_of(a, i), a.cols());
  return a;
}

/// diag(scales) A diag(scales).
inline Matrix<double> scaled_on_both_sides(Matrix<double> a, const Vector<double>& scales) {
  return scaled_columns(scaled_rows(std::move(a), scales), scales);
}

template <Real S = double>
Matrix<S> identity(Index size) {
  return tabulate(size, size, [](Index i, Index j) -> S { return i == j ? 1 : 0; });
}

inline Matrix<double> diagonal_matrix(const Vector<double>& entries) {
  return tabulate(entries.size(), entries.size(), [&](Index i, Index j) { return i == j ? entries[i] : 0; });
}

inline Matrix<double> as_column(const double* entries, Index size) { return Matrix<double>::Map(entries, size, 1); }

/// Row after row.
inline Vector<double> flattened(const Matrix<double>& a) { return Vector<double>::Map(a.data(), a.size()); }

/// A may be empty.
inline Matrix<double> side_by_side(const Matrix<double>& a, const Matrix<double>& b) {
  if (b.cols() == 0) return a;
  Matrix<double> both(b.rows(), a.cols() + b.cols());
  for (Index i = 0; i < b.rows(); ++i)
    std::copy_n(row_of(b, i), b.cols(), std::copy_n(row_of(a, i), a.cols(), row_of(both, i)));
  return both;
}

inline void add_to_diagonal(Matrix<double>& a, double term) {
  for (Index i = 0; i < a.rows(); ++i) a(i, i) += term;
}

/// The symmetric matrix that has this lower triangle.
inline Matrix<double> mirrored(Matrix<double> a) {
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < i; ++j) a(j, i) = a(i, j);
  }
  return a;
}

inline Vector<double> diagonal_of(const Matrix<double>& a) {
  return tabulate(a.rows(), [&](Index i) { return a(i, i); });
}

/// The sum of the products of two plain matrices' entries.
template <class Plain>
double inner_product(const Plain& a, const Plain& b) {
  return dot(a.data(), b.data(), a.size());
}

/// Multiplies a plain matrix or vector by another, entry by entry.
template <class Plain>
void multiply_entries(Plain& a, const Plain& by) {
  set_products(a.data(), by.data(), a.data(), a.size());
}

/// The square of each entry.
inline Matrix<double> squares_of(const Matrix<double>& a) {
  Matrix<double> squares = scratch_matrix(a.rows(), a.cols());
  set_products(a.data(), a.data(), squares.data(), a.size());
  return squares;
}

/// A x, for a plain vector of either shape.
template <class Plain>
Vector<double> times_vector(const Matrix<double>& a, const Plain& x) {
  return tabulate(a.rows(), [&](Index i) { return dot(row_of(a, i), x.data(), a.cols()); });
}

inline Vector<double> row_sums(const Matrix<double>& a) {
  return tabulate(a.rows(), [&](Index i) { return sum_of(row_of(a, i), a.cols()); });
}

inline RowVector<double> column_sums(const Matrix<double>& a) {
  RowVector<double> sums = RowVector<double>::Zero(a.cols());
  for (Index i = 0; i < a.rows(); ++i) add_scaled(1.0, row_of(a, i), sums.data(), a.cols());
  return sums;
}

/// The dot product of each row of A with the same row of B.
inline Vector<double> row_dots(const Matrix<double>& a, const Matrix<double>& b) {
  return tabulate(a.rows(), [&](Index i) { return dot(row_of(a, i), row_of(b, i), a.cols()); });
}

/// The dot product of each column of A with the same column of B.
inline Vector<double> column_dots(const Matrix<double>& a, const Matrix<double>& b) {
  Vector<double> dots = Vector<double>::Zero(a.cols());
  at_widest([&]<class Isa>() {
    for (Index i = 0; i < a.rows(); ++i) add_products<Isa>(row_of(a, i), row_of(b, i), dots.data(), a.cols());
  });
  return dots;
}

/// The dot product of each column with itself.
inline RowVector<double> squared_lengths(const Matrix<double>& a) { return column_dots(a, a); }

/// Scales columns to unit length and returns the lengths that they had. A zero column stays zero.
inline Vector<double> normalize_columns(Matrix<double>& a) {
  Vector<double> lengths = column_dots(a, a).cwiseSqrt();
  a = scaled_columns(std::move(a), entrywise(lengths, inverse_or_zero));
  return lengths;
}

/// Each row's positive part as a distribution, with `floor` added to every probability before the sum is restored. A
/// row with none needs a positive floor.
inline Matrix<double> as_distributions(Matrix<double> a, double floor = 0) {
  a = entrywise(std::move(a), positive_part);
  const Vector<double> sums = row_sums(a);
  for (Index i = 0; i < a.rows(); ++i) {
    const double total = (sums[i] > 0 ? 1 : 0) + floor * static_cast<double>(a.cols());
    set_affine(sums[i] > 0 ? 1 / (std::max(sums[i], 1e-300) * total) : 0, floor / total, row_of(a, i), row_of(a, i),
               a.cols());
  }
  return a;
}

/// Scales rows to unit length, whatever their units, and returns the lengths that they had. A zero row stays zero.
template <Real S>
Vector<double> normalize_rows(Matrix<S>& a) {
  Vector<double> lengths(a.rows());
  for (Index i = 0; i < a.rows(); ++i) {
    S* const row = row_of(a, i);
    S peak = 1;
    S square = dot(row, row, a.cols());
    // Squares may have overflowed, or lost digits to underflow.
    if (!(square < std::numeric_limits<S>::max() && square > std::sqrt(std::numeric_limits<S>::min()))) {
      peak = std::max(a.row(i).cwiseAbs().maxCoeff(), std::numeric_limits<S>::min());
      set_scaled(1 / peak, row, row, a.cols());
      square = dot(row, row, a.cols());
    }
    const S length = std::sqrt(square);
    if (length > 0) set_scaled(1 / length, row, row, a.cols());
    lengths[i] = static_cast<double>(peak) * length;
  }
  return lengths;
}

}  // namespace latent::detail

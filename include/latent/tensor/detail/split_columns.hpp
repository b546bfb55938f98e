#pragma once

#include <algorithm>
#include <latent/core/random.hpp>
#include <latent/core/tensor.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>

namespace latent::detail {

/// Every index of a shape, one on each row, with the last fastest.
inline Matrix<Index> all_indices(const Shape& shape) {
  Matrix<Index> indices(dense_size(shape), std::ssize(shape));
  for (Index mode = indices.cols() - 1, stride = 1; mode >= 0; stride *= shape[mode--]) {
    for (Index first = 0, index = 0; first < indices.rows();
         first += stride, index = index + 1 == shape[mode] ? 0 : index + 1) {
      for (Index i = first; i < first + stride; ++i) indices(i, mode) = index;
    }
  }
  return indices;
}

/// Undoes a Khatri-Rao product. Each column is a tensor of this shape, with row i at the place indices.row(i); the
/// result's columns are its rank-one approximation, by power iterations. The last factor carries the lengths.
inline Factors split_columns(const Matrix<double>& columns, const Matrix<Index>& indices, const Shape& shape,
                             Random& random) {
  const Index order = std::ssize(shape);
  Factors factors;
  for (const Index size : shape) {
    Matrix<double>& factor = factors.emplace_back(size, columns.cols());
    std::generate_n(factor.data(), factor.size(), [&] { return random.uniform() - 0.5; });
  }
  if (order == 1) {
    factors[0].setZero();
    for (Index i = 0; i < columns.rows(); ++i) factors[0].row(indices(i, 0)) = columns.row(i);
  }
  RowVector<double> term(columns.cols());
  for (Index turn = 0; order > 1 && turn < 4 * order; ++turn) {
    const auto mode = [&](Index later) { return (turn + later) % order; };
    const Index own = mode(0);
    const Index latest = mode(order - 1);
    normalize_columns(factors[latest]);
    factors[own].setZero();
    for (Index i = 0; i < columns.rows(); ++i) {
      const auto row = [&](Index m) { return factors[m].row(indices(i, m)); };
      if (order > 2) term = columns.row(i);
      for (Index later = 1; later + 1 < order; ++later) term.array() *= row(mode(later)).array();
      add_products(order > 2 ? term.data() : &columns(i, 0), row(latest).data(), row(own).data(), columns.cols());
    }
  }
  return factors;
}

}  // namespace latent::detail

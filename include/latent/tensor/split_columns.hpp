#pragma once

#include <latent/core/random.hpp>
#include <latent/core/tensor.hpp>
#include <latent/linalg/khatri_rao.hpp>
#include <latent/linalg/lanes.hpp>

namespace latent::detail {

/// Every index of a shape, one on each row, with the last fastest.
inline Matrix<Index> all_indices(const Shape& shape) {
  Matrix<Index> indices(dense_size(shape), std::ssize(shape));
  for (Index mode = indices.cols() - 1, stride = 1; mode >= 0; stride *= shape[mode--]) {
    for (Index first = 0, index = 0; first < indices.rows();
         first += stride, index = index + 1 == shape[mode] ? 0 : index + 1) {
      indices.col(mode).segment(first, stride).setConstant(index);
    }
  }
  return indices;
}

/// Undoes a Khatri-Rao product. Each column is a tensor of this shape, with row i at the place indices.row(i); the
/// result's columns are its rank-one approximation, by power iterations. The last factor carries the lengths.
LATENT_KERNEL inline Factors split_columns(const Matrix<double>& columns, const Matrix<Index>& indices,
                                           const Shape& shape, Random& random) {
  const Index order = std::ssize(shape);
  Factors factors;
  for (const Index size : shape)
    factors.push_back(order == 1 ? Matrix<double>::Zero(size, columns.cols())
                                 : random.normal_matrix(size, columns.cols()));
  const Index turns = order == 1 ? 1 : 4 * order;
  RowVector<double> term(columns.cols());
  for (Index turn = 0; turn < turns; ++turn) {
    const Index mode = turn % order;
    normalize_columns(factors[(mode + order - 1) % order]);
    factors[mode].setZero();
    for (Index i = 0; i < columns.rows(); ++i) {
      term = columns.row(i);
      for (Index other = 0; other < order; ++other) {
        if (other != mode) term.array() *= factors[other].row(indices(i, other)).array();
      }
      factors[mode].row(indices(i, mode)) += term;
    }
  }
  return factors;
}

}  // namespace latent::detail

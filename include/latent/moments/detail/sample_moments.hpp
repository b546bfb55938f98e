#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <latent/core/tensor.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/spare_matrices.hpp>
#include <latent/linalg/detail/weighted_products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/linalg/whiten.hpp>

namespace latent::detail {

/// Maps a block's columns to those whose moments are wanted.
using Features = std::function<Matrix<double>(const Matrix<double>&)>;

inline constexpr double max_moment_entries = 1 << 24;

inline Matrix<double> with_ones_on_top(const Matrix<double>& columns) {
  Matrix<double> y = scratch_matrix(columns.rows() + 1, columns.cols());
  std::copy_n(columns.data(), columns.size(), std::fill_n(y.data(), y.cols(), 1));
  return y;
}

/// Where the pair of i and j is among the pairs with i >= j.
constexpr Index pair_place(Index i, Index j) { return std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j); }

inline Matrix<double> pair_products(const Matrix<double>& y) {
  Matrix<double> pairs = scratch_matrix(pair_place(y.rows(), 0), y.cols());
  at_widest([&]<class Isa>() {
    for (Index i = 0; i < y.rows(); ++i) {
      for (Index j = 0; j <= i; ++j)
        set_products<Isa>(row_of(y, i), row_of(y, j), row_of(pairs, pair_place(i, j)), y.cols());
    }
  });
  return pairs;
}

/// E[y^order] for order 2, 3 or 4 and y of this size, in one pass. It is a GEMM of y, or its pairs, with y, or its
/// pairs.
inline Tensor<double> sample_moment(const DenseReader& rows, const Features& features, Index size, Index order) {
  const Index height = order == 2 ? size : pair_place(size, 0);
  const Index width = order == 4 ? height : size;
  const Matrix<double> sums = rows.mean(height, width, [&](const RowBlock& block, Matrix<double>& sum) {
    Matrix<double> y = features(block.x);
    Matrix<double> pairs = order == 2 ? Matrix<double>() : pair_products(y);
    add_weighted_products(strided<double>(sum), order == 2 ? y : pairs, block.weights.data(), order == 4 ? pairs : y,
                          order == 3 ? Part::all : Part::lower);
    recycle(y, pairs);
  });
  Tensor<double> moment(Shape(order, size));
  const Index last_two = order == 4 ? size * size : size;
  for (Index place = 0; place < moment.size(); ++place) {
    const Index head = place / last_two;
    const Index row = order == 2 ? head : pair_place(head / size, head % size);
    const Index column = order == 4 ? pair_place(place / size % size, place % size) : place % size;
    moment.data()[place] = order == 3 ? sums(row, column) : sums(std::max(row, column), std::min(row, column));
  }
  return moment;
}

inline Matrix<double> as_square(const Tensor<double>& t) {
  const auto side = static_cast<Index>(std::lround(std::sqrt(t.size())));
  return Matrix<double>::Map(t.data(), side, side);
}

/// About the origin.
inline Matrix<double> second_moment(const DenseReader& rows) {
  return as_square(sample_moment(rows, scratch_copy, rows.cols(), 2));
}

/// Turns a fourth central moment into the cumulant, which independent Gaussian noise does not change.
inline void subtract_gaussian_part(const Matrix<double>& covariance, Tensor<double>& t) {
  const Index d = covariance.rows();
  double* entry = t.data();
  for (Index i = 0; i < d; ++i) {
    for (Index j = 0; j < d; ++j) {
      for (Index l = 0; l < d; ++l) {
        for (Index m = 0; m < d; ++m) {
          *entry++ -= covariance(i, j) * covariance(l, m) + covariance(i, l) * covariance(j, m) +
                      covariance(j, l) * covariance(i, m);
        }
      }
    }
  }
}

/// The top k eigenpairs of the second moment, roughly where d is so large that the matrix is not formed.
inline Eigenpairs<double> principal_axes(const DenseReader& rows, Index k) {
  if (rows.cols() <= 8 * k + 100) {
    const Eigenpairs<double> all = eigenpairs(second_moment(rows));
    return {all.values.head(k), all.vectors.leftCols(k)};
  }
  const auto apply = [&](const Matrix<double>& u) {
    return rows.mean(u.rows(), u.cols(), [&](const RowBlock& block, Matrix<double>& sum) {
      add_weighted_products(strided<double>(sum), block.x, block.weights.data(), multiply(u.transpose(), block.x));
    });
  };

  return top_eigenpairs<double>(rows.workers().quiet(), {rows.cols(), apply}, k, {.tolerance = 1e-2, .max_passes = 12});
}

inline Matrix<double> whitened(const Whitening<double>& whitening, const Matrix<double>& columns) {
  return multiply(whitening.map.transpose(), columns);
}

/// The fourth cumulant of the rows, once they are white.
inline Tensor<double> white_cumulant(const DenseReader& rows, const Whitening<double>& whitening) {
  const Index d = whitening.map.cols();
  Tensor<double> cumulant = sample_moment(rows, [&](const Matrix<double>& x) { return whitened(whitening, x); }, d, 4);
  subtract_gaussian_part(identity(d), cumulant);
  return cumulant;
}

}  // namespace latent::detail

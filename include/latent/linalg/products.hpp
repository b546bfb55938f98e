#pragma once

#include <latent/core/tiles.hpp>
#include <latent/core/types.hpp>
#include <latent/core/views.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/gemm.hpp>
#include <latent/linalg/lanes.hpp>
#include <latent/linalg/reductions.hpp>

/// Threaded products of a tall matrix X, dense or sparse, with a thin dense one. They run in the thin matrix's
/// precision, give the same bits at any thread count and, as kernels, leave checks to their callers.
namespace latent {
namespace detail {

/// Tall enough for GEMM to reach its rate, short enough to stay in cache.
inline constexpr Index product_block = 512;

/// sum += x B, for one sparse row x.
template <class SparseRow, Real S>
LATENT_KERNEL void gather_rows(SparseRow x, const S* b, Index width, S* sum) {
  for (Index e = 0; e < x.size; ++e) add_scaled(static_cast<S>(x.values[e]), b + x.columns[e] * width, sum, width);
}

/// Sums += x' y, for one sparse row x.
template <class SparseRow, Real S>
LATENT_KERNEL void scatter_row(SparseRow x, const S* y, Index width, S* sums) {
  for (Index e = 0; e < x.size; ++e) add_scaled(static_cast<S>(x.values[e]), y, sums + x.columns[e] * width, width);
}

}  // namespace detail

/// X B, for X n x d and B d x b.
template <Rows View, Real S>
Matrix<S> product(const Workers& workers, const View& x, const Matrix<S>& b) {
  Matrix<S> result(x.rows(), b.cols());
  if constexpr (SparseRows<View>) {
    workers.for_blocks(x.rows(), 32, [&](Range rows) {
      detail::rows_in(result, rows).setZero();
      for (Index i = rows.begin; i < rows.end; ++i) {
        detail::gather_rows(x.row(i), b.data(), b.cols(), result.row(i).data());
      }
    });
  } else {
    workers.for_blocks(x.rows(), detail::product_block, [&](Range rows) {
      detail::rows_in(result, rows).setZero();
      detail::add_product(detail::rows_in(result, rows), 1, detail::rows_in(x, rows), b);
    });
  }
  return result;
}

/// X' Y, for X n x d and Y n x b. Dense blocks are added up in double.
template <Rows View, DenseInput Thin>
Matrix<typename Thin::Scalar> transposed_product(const Workers& workers, const View& x, const Thin& y) {
  using S = typename Thin::Scalar;
  if constexpr (SparseRows<View>) {
    static_assert(Thin::IsRowMajor, "the dense side of a sparse product is read by rows");
    Matrix<S> result = detail::zeros<S>(workers, x.cols(), y.cols());
    for_each_tile(workers, x, [&](const Tile& tile) {
      for (Index i = tile.rows.begin; i < tile.rows.end; ++i) {
        detail::scatter_row(x.row(i).within(tile.columns), y.row(i).data(), y.cols(), result.data());
      }
    });
    return result;
  } else {
    if (x.rows() == 0) return Matrix<S>::Zero(x.cols(), y.cols());
    const auto term = [&](Range rows) {
      Matrix<double> sum = Matrix<double>::Zero(x.cols(), y.cols());
      for (Index first = rows.begin; first < rows.end; first += detail::product_block) {
        const Index count = std::min(detail::product_block, rows.end - first);
        sum += detail::multiply(x.middleRows(first, count).transpose(), y.middleRows(first, count))
                   .template cast<double>();
      }
      return sum;
    };
    return workers.sum_blocks(x.rows(), detail::product_block, term).template cast<S>();
  }
}

/// X' X for dense X, from the lower triangles of blocks, which are added up in double.
template <DenseInput M>
Matrix<double> gram(const Workers& workers, const M& x) {
  if (x.rows() == 0) return Matrix<double>::Zero(x.cols(), x.cols());
  const Matrix<double> lower = workers.sum_blocks(x.rows(), detail::product_block, [&](Range rows) {
    Matrix<typename M::Scalar> part = Matrix<typename M::Scalar>::Zero(x.cols(), x.cols());
    detail::add_product(part, 1, detail::rows_in(x, rows).transpose(), detail::rows_in(x, rows), detail::Part::lower);
    return Matrix<double>(part.template cast<double>());
  });
  return lower.selfadjointView<Eigen::Lower>();
}

}  // namespace latent

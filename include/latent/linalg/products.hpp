#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/tiles.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/products.hpp>
#include <latent/linalg/detail/reductions.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>

/// Threaded products of a tall matrix X, dense or sparse, with a thin dense one. They run in the thin matrix's
/// precision, give the same bits at any thread count and check only shapes: NaN gives NaN.
namespace latent {

/// X B, for X n x d and B d x b.
template <Rows View, Real S>
Matrix<S> product(const Workers& workers, const View& x, const Matrix<S>& b) {
  require(x.cols() == b.rows(), "X has ", x.cols(), " columns, but must have one for each of B's ", b.rows(), " rows");
  Matrix<S> result(x.rows(), b.cols());
  if constexpr (SparseRows<View>) {
    detail::set_sparse_product(workers, x, b, result);
  } else {
    workers.for_blocks(x.rows(), detail::product_block, [&](Range rows) {
      detail::set_product(detail::rows_in(result, rows), detail::rows_view(x, rows), b);
    });
  }
  return result;
}

/// X' Y, for X n x d and Y n x b. Dense blocks are added up in double.
template <Rows View, DenseInput Thin>
Matrix<typename Thin::Scalar> transposed_product(const Workers& workers, const View& x, const Thin& y) {
  using S = typename Thin::Scalar;
  require(x.rows() == y.rows(), "X has ", x.rows(), " rows, but must have ", y.rows(), ", like Y");
  if constexpr (SparseRows<View>) {
    static_assert(Thin::IsRowMajor, "the dense side of a sparse product is read by rows");
    return detail::sparse_transposed_product<Matrix<S>>(workers, x, y);
  } else {
    return detail::summed_products(workers, detail::dense_view(x), detail::dense_view(y), detail::Part::all)
        .template cast<S>();
  }
}

/// X' X for dense X, from the lower triangles of blocks, which are added up in double.
template <DenseInput M>
Matrix<double> gram(const Workers& workers, const M& x) {
  return detail::mirrored(
      detail::summed_products(workers, detail::dense_view(x), detail::dense_view(x), detail::Part::lower));
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

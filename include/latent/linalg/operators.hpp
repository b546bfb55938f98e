#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <functional>
#include <latent/linalg/products.hpp>

namespace latent {

/// A symmetric matrix known only by its action, so that a large moment need never be formed.
///
/// It acts on a block of vectors because each application costs a pass over the data.
template <Real S>
struct SymmetricOperator {
  Index size = 0;
  /// Maps X (size x b) to A X.
  std::function<Matrix<S>(const Matrix<S>&)> apply = {};
};

/// An explicit symmetric matrix as an operator. The workers and the matrix's entries must outlive it.
template <Real S, Rows View>
SymmetricOperator<S> matrix_operator(const Workers& workers, const View& a) {
  require(a.rows() == a.cols(), "A is ", a.rows(), " x ", a.cols(), ", but must be square");
  return {a.rows(),
          [&workers, view = detail::view_of(a)](const Matrix<S>& block) { return product(workers, view, block); }};
}

/// X' X as an operator. The workers and X's entries must outlive it.
template <Real S, Rows View>
SymmetricOperator<S> gram_operator(const Workers& workers, const View& x) {
  return {x.cols(), [&workers, view = detail::view_of(x)](const Matrix<S>& block) {
            return transposed_product(workers, view, product(workers, view, block));
          }};
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

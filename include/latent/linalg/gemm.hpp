#pragma once

#include <latent/core/types.hpp>
#include <latent/core/views.hpp>
#include <type_traits>

/// Every dense product goes through here, because Eigen compiles each new combination of operand types at a cost of
/// about a second.
namespace latent::detail {

template <Real S>
using OutputView = Eigen::Map<Matrix<S>, Eigen::Unaligned, Eigen::OuterStride<>>;

template <Real S, int Order>
EIGEN_DONT_INLINE void gemm(OutputView<S> c, S alpha, const DenseView<S, Order>& a, const DenseView<S>& b) {
  c.noalias() += alpha * a * b;
}

/// C += alpha A B on this thread, for matrices or blocks. B and C are row-major; A may be of another order or scalar.
template <class C, DenseInput A, DenseInput B>
void add_product(C&& c, double alpha, const A& a, const B& b) {
  using S = typename B::Scalar;
  if constexpr (std::same_as<typename A::Scalar, S>) {
    const OutputView<S> output(c.data(), c.rows(), c.cols(), Eigen::OuterStride<>(c.outerStride()));
    gemm(output, static_cast<S>(alpha), dense_view(a), dense_view(b));
  } else {
    using Converted =
        Eigen::Matrix<S, Eigen::Dynamic, Eigen::Dynamic, A::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor>;
    add_product(std::forward<C>(c), alpha, Converted(dense_view(a).template cast<S>()), b);
  }
}

/// A B on this thread.
template <DenseInput A, DenseInput B>
Matrix<typename B::Scalar> multiply(const A& a, const B& b) {
  Matrix<typename B::Scalar> c = Matrix<typename B::Scalar>::Zero(a.rows(), b.cols());
  add_product(c, 1, a, b);
  return c;
}

}  // namespace latent::detail

#pragma once

#include <latent/core/detail/strided.hpp>
#include <latent/core/views.hpp>
#include <latent/linalg/detail/spare_matrices.hpp>
#include <utility>

/// Every dense product goes through here. Ours have one thin side, where Eigen's GEMM spends much of its time copying
/// the other; and it compiles each new combination of operand types at a cost of about a second.
namespace latent::detail {

template <Real S>
void gemm(const Strided<S>& c, Scaling<S> scaling, const Strided<const S>& a, const Strided<const S>& b,
          Part part = Part::all);

#ifdef EIGEN_USE_BLAS
inline constexpr bool uses_blas = true;
#else
inline constexpr bool uses_blas = false;
#endif

/// C += alpha A B on this thread, for matrices, blocks or their transposes. C is row-major; A may be of another scalar.
template <class C, DenseInput A, DenseInput B>
void add_product(C&& c, double alpha, const A& a, const B& b, [[maybe_unused]] Part part = Part::all) {
  using S = typename B::Scalar;
  if constexpr (std::same_as<typename A::Scalar, S>) {
    if constexpr (uses_blas && A::InnerStrideAtCompileTime == 1 && B::InnerStrideAtCompileTime == 1) {
      c.noalias() += static_cast<S>(alpha) * dense_view(a) * dense_view(b);
    } else {
      gemm(strided<S>(c), {static_cast<S>(alpha)}, strided<const S>(a), strided<const S>(b), part);
    }
  } else {
    using Converted =
        Eigen::Matrix<S, Eigen::Dynamic, Eigen::Dynamic, A::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor>;
    add_product(std::forward<C>(c), alpha, Converted(dense_view(a).template cast<S>()), b, part);
  }
}

/// C = A B, in the same way.
template <class C, DenseInput A, DenseInput B>
void set_product(C&& c, const A& a, const B& b) {
  using S = typename B::Scalar;
  if constexpr (std::same_as<typename A::Scalar, S> && !uses_blas) {
    if (b.rows() > 0) return gemm(strided<S>(c), {.overwrites = true}, strided<const S>(a), strided<const S>(b));
  }
  c.setZero();
  add_product(std::forward<C>(c), 1, a, b);
}

template <DenseInput A, DenseInput B>
Matrix<typename B::Scalar> multiply(const A& a, const B& b) {
  auto c = scratch_matrix<typename B::Scalar>(a.rows(), b.cols());
  set_product(c, a, b);
  return c;
}

}  // namespace latent::detail

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/gemm-inl.hpp>
#endif

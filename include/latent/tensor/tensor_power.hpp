#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <functional>
#include <latent/core/fields.hpp>
#include <latent/core/tensor.hpp>
#include <latent/tensor/model.hpp>

namespace latent {

/// A symmetric tensor known only by its action: `apply` maps U (dimension x b) to the columns T(I, u, u). A member
/// `order()` declares an order above 3, where the action is T(I, u, ..., u).
template <class T>
concept ImplicitTensor = Real<typename T::Scalar> && requires(const T& t, const Matrix<typename T::Scalar>& block) {
  { t.dimension() } -> std::convertible_to<Index>;
  { t.apply(block) } -> std::convertible_to<Matrix<typename T::Scalar>>;
};

struct PowerOptions {
  /// The random starts that advance together in each round. 0 takes k + 10.
  Index starts = 0;
  /// Of the last stage, which refines all components together.
  Index max_iterations = 200;
  /// Stop when no component moves by more than this, or than rounding explains.
  double tolerance = 1e-10;
  Run run = {};
  LATENT_FIELDS(starts, max_iterations, tolerance, run);
};

namespace detail::erased {

template <Real S>
SymmetricCpModel<S> implicit_tensor_power(const std::function<Matrix<double>(const Matrix<double>&)>& apply,
                                          Index dimension, Index order, Index k, const PowerOptions& options);

template <Real S>
SymmetricCpModel<S> tensor_power(const TensorView<S>& t, Index k, const PowerOptions& options);

}  // namespace detail::erased

/// The k largest components of a symmetric tensor whose components are orthogonal, such as a whitened moment.
///
/// This is the robust tensor power method (Anandkumar, Ge, Hsu, Kakade, Telgarsky 2014), which finds a component of
/// weight w to within O(|noise| / w) once the noise's spectral norm is under about w_min / k. As variants, a round
/// deflates all the large components that its restarts agree on, and a last stage refines them together.
/// `report.residual` is the largest weight found in what is left, over the largest weight. A pass applies T to one
/// block.
template <ImplicitTensor T>
SymmetricCpModel<typename T::Scalar> tensor_power(const T& tensor, Index k, const PowerOptions& options = {}) {
  using S = typename T::Scalar;
  Index order = 3;
  if constexpr (requires { tensor.order(); }) order = tensor.order();

  const auto apply = [&](const Matrix<double>& u) -> Matrix<double> {
    return Matrix<S>(tensor.apply(Matrix<S>(u.cast<S>()))).template cast<double>();
  };
  return detail::erased::implicit_tensor_power<S>(apply, static_cast<Index>(tensor.dimension()), order, k, options);
}

/// On an explicit tensor of any order from 3. A pass costs 2 size(T) operations for each restart.
template <DenseTensorInput T>
SymmetricCpModel<ScalarOf<T>> tensor_power(const T& t, Index k, const PowerOptions& options = {}) {
  return detail::erased::tensor_power(tensor_view(detail::real_tensor(t)), k, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/tensor/detail/tensor_power-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

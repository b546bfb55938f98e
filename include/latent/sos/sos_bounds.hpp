#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/core/tensor.hpp>
#include <latent/sos/solve_quartic.hpp>

namespace latent {

namespace detail {

template <Real S>
SosBound bound_quartic(const TensorView<S>& t, double sign, const SosOptions& options);

}  // namespace detail

namespace detail::erased {

template <Real S>
SosBound sos_maximum(const TensorView<S>& t, const SosOptions& options);

template <Real S>
SosBound sos_injective_norm(const TensorView<S>& t, const SosOptions& options);

LATENT_LINKED SosBound sos_fourth_moment(const DenseSource& x, const SosOptions& options);

}  // namespace detail::erased

/// An upper bound on T(x, x, x, x) over unit vectors, for T of d x d x d x d, by the sum-of-squares relaxation of
/// degree 4.
///
/// The bound is an eigenvalue, with an allowance for rounding, so it holds even if the solver stops early. An iteration
/// costs O(d^6), and d is at most 24.
template <DenseTensorInput T>
SosBound sos_maximum(const T& t, const SosOptions& options = {}) {
  return detail::erased::sos_maximum(tensor_view(detail::real_tensor(t)), options);
}

/// The same for |T(x, x, x, x)|, which for a symmetric T is its injective norm. It bounds both T and -T; the
/// pseudo-expectation is that of the larger.
template <DenseTensorInput T>
SosBound sos_injective_norm(const T& t, const SosOptions& options = {}) {
  return detail::erased::sos_injective_norm(tensor_view(detail::real_tensor(t)), options);
}

/// The same for the mean of <row - mean, v>^4 over the rows of X (n x d), in any unit direction v.
template <LocalDenseData Data>
SosBound sos_fourth_moment(const Data& x, const SosOptions& options = {}) {
  return detail::erased::sos_fourth_moment(detail::DenseSource(x), options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/sos/detail/sos_bounds-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/run.hpp>
#include <latent/core/sparse_tensor.hpp>
#include <vector>

namespace latent {

namespace detail::erased {

template <Real S>
Matrix<S> dense_mttkrp(const TensorView<S>& t, const std::vector<Matrix<S>>& factors, Index mode, const Run& run);

template <Real S>
Matrix<S> sparse_mttkrp(const SparseTensor<S>& t, const std::vector<Matrix<S>>& factors, Index mode, const Run& run);

}  // namespace detail::erased

/// unfold(T, mode) times the Khatri-Rao product of all other modes' factors: a matrix like factors[mode].
///
/// Each factor is its mode's size x k. A dense T costs one GEMM of 2 k size(T) operations on its own memory, and a
/// sparse one k order(T) for each entry. As a kernel it does not check T's entries.
template <TensorInput T>
Matrix<ScalarOf<T>> mttkrp(const T& tensor, const std::vector<Matrix<ScalarOf<T>>>& factors, Index mode,
                           const Run& run = {}) {
  if constexpr (SparseTensorInput<T>) {
    return detail::erased::sparse_mttkrp(tensor, factors, mode, run);
  } else {
    return detail::erased::dense_mttkrp(tensor_view(detail::real_tensor(tensor)), factors, mode, run);
  }
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/tensor/detail/mttkrp-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

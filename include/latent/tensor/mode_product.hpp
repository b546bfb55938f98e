#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/tensor/detail/checks.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
Tensor<S> mode_product(const TensorView<S>& t, const Matrix<double>& matrix, Index mode, const Run& run);

}  // namespace detail::erased

/// T with every fibre along `mode` multiplied by M (p x that mode's size), which makes the mode's size p.
///
/// It runs as GEMMs on T's own memory, in 2 p size(T) operations. As a kernel it checks shapes, but not entries.
template <DenseTensorInput T, DenseInput M>
Tensor<ScalarOf<T>> mode_product(const T& t, const M& matrix, Index mode, const Run& run = {}) {
  return detail::erased::mode_product(tensor_view(detail::real_tensor(t)), matrix.matrix().template cast<double>(),
                                      mode, run);
}

/// A copy of T as a matrix with a row for each index of `mode`. The other modes keep their order, the last fastest.
template <DenseTensorInput T>
Matrix<ScalarOf<T>> unfold(const T& tensor, Index mode) {
  const auto t = tensor_view(tensor);
  detail::check_shape(t.shape(), 1);
  detail::check_mode(mode, t.shape());
  if (t.layout() == Layout::first_fastest) return unfold(Tensor<ScalarOf<T>>::copy_of(t), mode);
  const Index rows = t.shape()[mode];
  const Index stride = t.stride(mode);
  Matrix<ScalarOf<T>> unfolded(rows, t.size() / rows);
  using Stored = Matrix<typename decltype(t)::Scalar>;
  for (Index first = 0; first < unfolded.cols(); first += stride) {
    unfolded.middleCols(first, stride) =
        Stored::Map(t.data() + first * rows, rows, stride).template cast<ScalarOf<T>>();
  }
  return unfolded;
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/tensor/detail/mode_product-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

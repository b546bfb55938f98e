#pragma once

#include <functional>
#include <latent/core/sparse_tensor.hpp>
#include <latent/core/workers.hpp>
#include <latent/tensor/missing.hpp>
#include <memory>

namespace latent::detail {

class CpTarget;

/// Complete data is read in place.
template <Real S>
std::shared_ptr<const CpTarget> dense_target(const Workers& workers, const TensorView<S>& t, const Missing& missing);

template <Real S>
std::shared_ptr<const CpTarget> sparse_target(const Workers& workers, const SparseTensor<S>& t, const Missing& missing);

/// Any tensor with its type hidden: it checks the tensor, and makes a target of it.
using TensorSource = std::function<std::shared_ptr<const CpTarget>(const Workers&, const Missing&)>;

/// `t` must outlive the source, and the source its targets.
template <TensorInput T>
TensorSource tensor_source(const T& t) {
  if constexpr (SparseTensorInput<T>) {
    return [&t](const Workers& workers, const Missing& missing) { return sparse_target(workers, t, missing); };
  } else {
    return [real = real_tensor(t)](const Workers& workers, const Missing& missing) {
      return dense_target(workers, tensor_view(real), missing);
    };
  }
}

}  // namespace latent::detail

#ifndef LATENT_COMPILED
#include <latent/tensor/detail/tensor_source-inl.hpp>
#endif

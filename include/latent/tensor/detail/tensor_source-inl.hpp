#pragma once

#include <latent/tensor/detail/checks.hpp>
#include <latent/tensor/detail/masked_target.hpp>
#include <latent/tensor/detail/target.hpp>
#include <latent/tensor/detail/tensor_source.hpp>
#include <latent/tensor/missing.hpp>
#include <memory>

namespace latent::detail {

template <Real S>
std::shared_ptr<const CpTarget> dense_target(const Workers& workers, const TensorView<S>& t, const Missing& missing) {
  check_shape(t.shape(), 2);
  if (missing.nan || missing.has_mask()) return masked_target(workers, Tensor<S>::copy_of(t), missing);
  return std::make_shared<const DenseTarget<S>>(workers, t);
}
LATENT_INSTANTIATE(dense_target);

template <Real S>
std::shared_ptr<const CpTarget> sparse_target(const Workers& workers, const SparseTensor<S>& t,
                                              const Missing& missing) {
  check_shape(t.shape(), 2);
  require(!missing.nan && !missing.has_mask(),
          "entries are declared missing, but T is sparse: what it leaves out is zero");
  return std::make_shared<const SparseTarget<S>>(workers, t);
}
LATENT_INSTANTIATE(sparse_target);

}  // namespace latent::detail

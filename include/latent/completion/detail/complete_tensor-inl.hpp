#pragma once

#include <latent/completion/complete_tensor.hpp>
#include <latent/tensor/detail/fit_listed.hpp>

namespace latent {

template <Real S>
CpModel<S> complete_tensor(const SparseTensor<S>& observed, Index rank, const TensorCompletionOptions& options) {
  const Workers workers(options.run);
  detail::check_at_least("the tensor's order", observed.order(), Index{3});
  require(observed.values().size() > 0, "no entry is observed, but some must be");
  detail::check_between("rank", rank, 1, 200, "the limit");
  detail::check_at_least("starts", options.starts, Index{1});
  const Vector<double> values = observed.values().template cast<double>();
  return detail::cast_model<S>(
      values.isZero(0) ? detail::in_standard_form({{}, detail::no_factors(observed.shape())}, rank)
                       : detail::fit_listed(workers, observed.shape(), observed.indices().template cast<Index>(),
                                            values, rank, options.starts));
}
LATENT_INSTANTIATE(complete_tensor);

}  // namespace latent

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/tensor/detail/compress.hpp>
#include <latent/tensor/detail/cp_start.hpp>
#include <latent/tensor/detail/fit_cp-inl.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/pencil.hpp>
#include <latent/tensor/detail/target.hpp>
#include <latent/tensor/detail/tensor_source.hpp>
#include <latent/tensor/jennrich.hpp>
#include <latent/tensor/model.hpp>
#include <utility>

namespace latent::detail {

inline Cp jennrich(const CpTarget& target, Index k, const JennrichOptions& options) {
  Shape sides;
  for (const Group& group : choose_groups(target.shape, k)) {
    sides.push_back(static_cast<Index>(std::min<double>(volume(sizes_of(target.shape, group.modes)), max_cp_rank)));
  }
  std::ranges::sort(sides);
  check_between("k", k, 1, sides[1], "the size that two of T's modes, or runs of modes, reach");
  check_at_least("pencils", options.pencils, Index{1});
  if (target.squared_norm == 0) return finish_cp(target, {}, k, false);

  const Compression small = compress_for_rank(target, k);
  const DenseTarget<double> core(target.workers, small.core.view());
  sides = core.shape;
  std::ranges::sort(sides);
  Random random(target.workers.run().seed);
  Cp best;
  for (Index pencil = 0; pencil < options.pencils; ++pencil) {
    Cp model = pencil_components(target.workers, small.core, std::min(k, sides[1]), pencil == 0, random);
    model.report.residual = core.squared_error(model);
    if (pencil == 0 || model.report.residual < best.report.residual) best = std::move(model);
  }
  Cp model = expand(small, best, target.shape, random);
  model.report.residual = std::sqrt(target.squared_error(model) / target.squared_norm);
  return finish_cp(target, std::move(model), k, false);
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
CpModel<S> jennrich(const TensorSource& tensor, Index k, const JennrichOptions& options) {
  const Workers workers(options.run);
  return cast_model<S>(detail::jennrich(*tensor(workers, {}), k, options));
}
LATENT_INSTANTIATE(jennrich);

}  // namespace latent::detail::erased

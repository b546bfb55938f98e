#pragma once

#include <cmath>
#include <latent/tensor/cp_start.hpp>
#include <latent/tensor/fit_cp.hpp>

namespace latent {

struct JennrichOptions {
  /// How many pairs of slice mixtures are tried. The one whose model fits best is kept.
  Index pencils = 10;
  Run run = {};
};

namespace detail {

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

}  // namespace detail

/// Jennrich's algorithm (Harshman 1970; Leurgans, Ross, Abel 1993) alone: a CP model with no iteration.
///
/// It is exact if two factors have independent columns and no two columns of the third are parallel. Higher orders are
/// first flattened to order 3. Noise hurts it far more than it does `fit_cp`. The cost is the compression to about k^3
/// entries, and O(k^4) for each pencil.
template <TensorInput T>
CpModel<ScalarOf<T>> jennrich(const T& tensor, Index k, const JennrichOptions& options = {}) {
  const Workers workers(options.run);
  return detail::cast_model<ScalarOf<T>>(detail::jennrich(*detail::make_target(workers, tensor, {}), k, options));
}

}  // namespace latent

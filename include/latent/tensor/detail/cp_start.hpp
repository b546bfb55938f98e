#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/tensor/detail/als.hpp>
#include <latent/tensor/detail/capacity.hpp>
#include <latent/tensor/detail/compress.hpp>
#include <latent/tensor/detail/mode_product.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/pencil.hpp>
#include <latent/tensor/detail/search.hpp>
#include <latent/tensor/detail/split_columns.hpp>
#include <latent/tensor/detail/subspace_power.hpp>
#include <latent/tensor/detail/target.hpp>
#include <latent/tensor/mode_product.hpp>
#include <latent/tensor/model.hpp>
#include <utility>

namespace latent::detail {

/// Compresses to two directions more than the rank, which catch some of what noise has turned away, and then drops the
/// directions that hold only rounding errors.
inline Compression compress_for_rank(const CpTarget& target, Index k) {
  Compression small = target.compress(choose_groups(target.shape, k), k + 2);
  const double negligible = std::pow(std::max(1e-11, 10 * target.epsilon), 2) * target.squared_norm;
  for (Index g = 0; g < 3; ++g) {
    const Matrix<double> slices = unfold(small.core, g);
    Index rank = slices.rows();
    while (rank > 1 && slices.row(rank - 1).squaredNorm() <= negligible) --rank;
    if (rank == slices.rows()) continue;
    small.core =
        mode_product<double>(target.workers, small.core.view(), Matrix<double>::Identity(rank, slices.rows()), g);
    small.groups[g].basis.conservativeResize(Eigen::NoChange, rank);
  }
  return small;
}

/// A model of the core as one of the tensor.
inline Cp expand(const Compression& small, const Cp& of_core, const Shape& shape, Random& random) {
  Cp model{of_core.weights, Factors(shape.size()), {{.passes = small.passes}, of_core.report.start}};
  Vector<double> signs = Vector<double>::Ones(model.weights.size());
  for (Index g = 0; g < 3; ++g) {
    const Group& group = small.groups[g];
    const Matrix<double> columns = multiply(group.basis, of_core.factors[g]);
    if (group.modes.empty()) signs = columns.transpose();  // a matrix's third group
    Factors split = split_columns(columns, group.indices, sizes_of(shape, group.modes), random);
    for (Index i = 0; i < std::ssize(split); ++i) model.factors[group.modes[i]] = std::move(split[i]);
  }
  model.factors[0] *= signs.asDiagonal();
  normalize(model);
  return model;
}

/// The residual that noise alone would leave in the core, judging by the noise that the compression left out.
inline double residual_of_noise(const CpTarget& target, const Compression& small, double core_squared_norm, Index k) {
  const auto core_size = static_cast<double>(small.core.size());
  double outside = volume(target.shape) - core_size;
  double inside = core_size + 2.0 * static_cast<double>(k);
  double slack = 0;
  for (const Group& group : small.groups) {
    outside -= static_cast<double>(group.basis.cols() * (group.basis.rows() - group.basis.cols()));
    inside -= static_cast<double>(k * group.basis.cols());
    slack += 6.0 * static_cast<double>(group.basis.rows());  // the spare directions hold the strongest noise
  }
  if (outside < 100) return 0;
  const double variance = std::max(0.0, target.squared_norm - core_squared_norm) / outside;
  return std::sqrt(variance * (1.2 * std::max(inside, 0.0) + slack) / core_squared_norm);
}

/// The strongest start that a core's shape allows at rank k.
inline CpStart start_for(Shape sides, Index k) {
  std::ranges::sort(sides);
  if (k <= sides[1]) return CpStart::jennrich;
  return k <= std::min(sides[2], (sides[0] - 1) * (sides[1] - 1)) ? CpStart::subspace_power : CpStart::random;
}

/// A rough model of a core. Each call gives another, and the first takes the pencil that noise disturbs least.
inline Cp rough_model(const DenseTarget<double>& target, const Tensor<double>& core, Index k, bool first,
                      Random& random) {
  switch (start_for(core.shape(), k)) {
    case CpStart::jennrich: return pencil_components(target.workers, core, k, first, random);
    case CpStart::subspace_power: {
      Cp model = subspace_components(target.workers, core, k, random);
      add_random_components(core.shape(), k, false, random, model);
      return model;
    }
    default: return regrow(target, {.report = {{}, CpStart::random}}, k, false, random);
  }
}

/// With too many components, a fit spreads the true ones over them. Drops those that the others can do without.
inline Cp drop_spare_components(const CpTarget& core, Cp model, double noise, const AlsOptions& options) {
  // All that is dropped together must pass for noise, and what a low rank leaves out is no measure of that.
  const double full_error = std::pow(model.report.residual, 2) * core.squared_norm;
  const double allowance = std::min(noise, 0.01 * core.squared_norm);
  for (Index dropped = 1; model.weights.size() > 1 && !core.workers.cancelled(); ++dropped) {
    // Two long modes leave a spare component no way to hide from the quick test.
    if (model.report.start == CpStart::jennrich && contributions(core, model).minCoeff() > 10 * allowance) break;
    Cp fewer = als(core, prune(core, model, model.weights.size() - 1, false), options);
    if (std::pow(fewer.report.residual, 2) * core.squared_norm - full_error > static_cast<double>(dropped) * allowance)
      break;
    model = std::move(fewer);
  }
  return model;
}

/// A start for a tensor that is not zero: the best model of its compressed core that algebra, ALS and a search can
/// find. It has fewer than k components if the rest would fit only noise.
inline Cp cp_start(const CpTarget& target, Index k, const Capacity& capacity, Random& random) {
  const Compression small = compress_for_rank(target, k);
  const DenseTarget<double> core(target.workers, small.core.view());
  if (core.squared_norm == 0) {
    Cp model{.report = {{}, CpStart::random}};
    add_random_components(target.shape, k, false, random, model);
    return model;
  }
  const double exact = exact_residual(target);
  // A core that is shorter than k on every side may be of lower rank, where algebra applies.
  if (const Index longest = std::ranges::max(core.shape);
      longest < k && start_for(core.shape, longest) != CpStart::random) {
    const Cp model = als(core, rough_model(core, small.core, longest, true, random),
                         {.max_iterations = 20, .tolerance = 1e-2, .least_gain = 1e-22, .stage = "start"});
    if (model.report.residual <= exact || target.workers.cancelled()) return expand(small, model, target.shape, random);
  }
  const SearchOptions options{.als = {.max_iterations = 500, .tolerance = 1e-6, .least_gain = 1e-22, .stage = "start"},
                              .good_enough = std::max(exact, residual_of_noise(target, small, core.squared_norm, k)),
                              .patience = 6};
  Cp model = als(core, rough_model(core, small.core, k, true, random), options.als);
  model = search_cp(
      core, std::move(model), options, [&] { return rough_model(core, small.core, k, false, random); }, random);

  const double squared_error =
      std::max(0.0, target.squared_norm - core.squared_norm) + std::pow(model.report.residual, 2) * core.squared_norm;
  model = drop_spare_components(core, std::move(model), noise_floor(target, capacity, squared_error),
                                {.max_iterations = 300, .tolerance = 1e-3, .least_gain = 1e-22, .stage = "start"});
  return expand(small, model, target.shape, random);
}

}  // namespace latent::detail

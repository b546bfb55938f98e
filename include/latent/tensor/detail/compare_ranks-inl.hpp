#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/tensor/compare_ranks.hpp>
#include <latent/tensor/detail/capacity.hpp>
#include <latent/tensor/detail/fit_cp-inl.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/split_columns.hpp>
#include <latent/tensor/detail/target.hpp>
#include <latent/tensor/detail/tensor_source.hpp>
#include <latent/tensor/fit_cp.hpp>
#include <latent/tensor/missing.hpp>
#include <latent/tensor/model.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace latent::detail {

inline std::optional<double> core_consistency(const CpTarget& target, Cp model) {
  if (const auto filled = target.completed(model)) return core_consistency(*filled, std::move(model));
  const Index k = model.weights.size();
  const Index order = std::ssize(target.shape);
  const Shape fibres_shape(order - 1, k);
  if (k > std::ranges::min(target.shape) || volume(fibres_shape) > 1e4) return std::nullopt;
  normalize(model);
  if (model.weights.cwiseAbs().minCoeff() == 0) return std::nullopt;

  // With the weights spread evenly, the score does not depend on the order of the modes.
  const Vector<double> scales = entrywise(
      model.weights, [&](double weight) { return std::pow(std::abs(weight), -1.0 / static_cast<double>(order)); });
  Factors duals;
  for (const Matrix<double>& factor : model.factors) {
    duals.emplace_back(scaled_columns(divide_by_gram(factor, multiply(factor.transpose(), factor)), scales));
  }
  duals[0] = scaled_columns(duals[0], entrywise(model.weights, sign_of));

  // An MTTKRP gives k of the core's fibres along mode 0: those that differ only in the last index.
  const Matrix<Index> fibres = all_indices(fibres_shape);
  Factors chosen = duals;
  double deviation = 0;
  for (Index first = 0; first < fibres.rows(); first += k) {
    for (Index mode = 1; mode + 1 < order; ++mode)
      chosen[mode] =
          tabulate(duals[mode].rows(), k, [&](Index i, Index) { return duals[mode](i, fibres(first, mode - 1)); });
    Matrix<double> slice = multiply(duals[0].transpose(), target.mttkrp(chosen, 0));
    for (Index r = 0; r < k; ++r) {
      if (count_where(order - 1, [&](Index mode) { return fibres(first + r, mode) != r; }) == 0) slice(r, r) -= 1;
    }
    deviation += slice.squaredNorm();
  }
  return 100 * (1 - deviation / static_cast<double>(k));
}

/// If the components past some rank fit only noise, that rank. Otherwise the residual has structure of its own, and the
/// choice is the last consistent rank that lowers its logarithm by at least a tenth of the most that one did.
inline Index suggest_rank(const std::vector<RankFit>& fits, const std::vector<bool>& adds_only_noise) {
  const auto sound = [](const RankFit& fit) { return fit.report.status < Status::assumption_violated; };
  Index last = std::ssize(fits) - 1;
  while (last > 0 && adds_only_noise[last]) --last;
  if (last + 1 < std::ssize(fits) && sound(fits[last])) return fits[last].rank;

  Index suggested = 0;
  double residual = 1;
  double greatest_drop = 0;
  bool consistent = true;
  for (const RankFit& fit : fits) {
    if (fit.core_consistency) consistent = *fit.core_consistency >= 90;
    const double drop = std::log(std::exchange(residual, fit.report.residual) / fit.report.residual);
    if (!consistent || !sound(fit)) continue;
    greatest_drop = std::max(greatest_drop, drop);
    if (drop >= greatest_drop / 10) suggested = fit.rank;
  }
  return suggested;
}

inline RankComparison compare_ranks(const CpTarget& target, Index max_rank, const CpOptions& options) {
  check_between("max_rank", max_rank, 1, max_cp_rank, "the limit of the rank");
  RankComparison comparison;
  std::vector<bool> adds_only_noise;
  double last_error = target.squared_norm;
  for (Index k = 1; k <= max_rank; ++k) {
    const Cp model = fit_cp(target, k, options);
    comparison.fits.push_back({k, model.report, core_consistency(target, model)});
    const double error = std::pow(model.report.residual, 2) * target.squared_norm;
    adds_only_noise.push_back(std::exchange(last_error, error) - error <=
                              noise_floor(target, cp_capacity(target, k, options.nonnegative), error));
    if (model.report.status == Status::cancelled) break;
  }
  comparison.suggested = suggest_rank(comparison.fits, adds_only_noise);
  return comparison;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
std::optional<double> core_consistency(const TensorSource& tensor, const CpModel<S>& model, const Missing& missing,
                                       const Run& run) {
  const Workers workers(run);
  const auto target = tensor(workers, missing);
  return detail::core_consistency(*target, checked_model(model, target->shape));
}
LATENT_INSTANTIATE(core_consistency);

LATENT_LINKED RankComparison compare_ranks(const TensorSource& tensor, Index max_rank, const CpOptions& options) {
  const Workers workers(options.run);
  return detail::compare_ranks(*tensor(workers, options.missing), max_rank, options);
}

}  // namespace latent::detail::erased

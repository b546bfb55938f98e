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
#include <latent/tensor/detail/masked_target.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/split_columns.hpp>
#include <latent/tensor/detail/target.hpp>
#include <latent/tensor/detail/tensor_source.hpp>
#include <latent/tensor/fit_cp.hpp>
#include <latent/tensor/missing.hpp>
#include <latent/tensor/model.hpp>
#include <latent/tensor/reconstruct.hpp>
#include <limits>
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

inline bool is_sound(const RankFit& fit) { return fit.report.status < Status::assumption_violated; }

/// Refits each model without a tenth of the entries, and takes the best at predicting those. Real residuals are far
/// from independent, so the standard error is that among whole slices, and each component must gain two of it.
inline Index rank_by_held_out_entries(const Workers& workers, Tensor<double> training, const std::vector<Cp>& models,
                                      bool nonnegative, std::vector<RankFit>& fits) {
  constexpr double price = 2;  // standard errors
  const Shape shape = training.shape();
  std::vector<std::pair<Index, double>> held_out;
  Random random(workers.run().seed, -1);
  for (Index place = 0, seen = 0; place < training.size(); ++place) {
    double& value = training.data()[place];
    if (!std::isnan(value) && seen++ > 0 && random.below(10) == 0)
      held_out.emplace_back(place, std::exchange(value, std::numeric_limits<double>::quiet_NaN()));
  }
  const double norm = std::sqrt(sum_over(std::ssize(held_out), [&](Index e) { return squared(held_out[e].second); }));
  const auto target = masked_target(workers, std::move(training), {.nan = true});
  if (norm == 0 || target->squared_norm == 0) return 0;
  double standard_error = 0;
  for (Index r = 0; r < std::ssize(fits); ++r) {
    const Tensor<double> fitted =
        reconstruct(als(*target, models[r], {nonnegative, 100, 1e-4, 1e-22, "validation"}), workers.run());
    std::vector<Vector<double>> slices;
    for (const Index size : shape) slices.emplace_back(Vector<double>::Zero(size));
    for (const auto& [place, value] : held_out) {
      const double square = squared(fitted.data()[place] - value);
      for_each_subscript(shape, place, [&](Index mode, Index i) { slices[mode][i] += square; });
    }
    const double error = slices[0].sum() + 1e-24 * squared(norm);
    fits[r].report.held_out_residual = std::sqrt(error) / norm;
    const auto spread = [&](const Vector<double>& own) { return (own.array() - own.mean()).matrix().norm() / error; };
    standard_error += spread(std::ranges::max(slices, {}, spread)) / static_cast<double>(fits.size());
  }
  const RankFit best = std::ranges::min(fits, {}, [&](const RankFit& fit) {
    return std::pair(!is_sound(fit), 2 * std::log(fit.report.held_out_residual) +
                                         price * standard_error * static_cast<double>(fit.rank));
  });
  return is_sound(best) ? best.rank : 0;
}

/// A sparse tensor's zeros are too many to hold any out. This is the last consistent rank that lowers the residual's
/// logarithm by at least a tenth of the most that one did.
inline Index rank_by_core_consistency(const std::vector<RankFit>& fits) {
  Index suggested = 0;
  double residual = 1;
  double greatest_drop = 0;
  bool consistent = true;
  for (const RankFit& fit : fits) {
    if (fit.core_consistency) consistent = *fit.core_consistency >= 90;
    const double drop = std::log(std::exchange(residual, fit.report.residual) / fit.report.residual);
    if (!consistent || !is_sound(fit)) continue;
    greatest_drop = std::max(greatest_drop, drop);
    if (drop >= greatest_drop / 10) suggested = fit.rank;
  }
  return suggested;
}

inline RankComparison compare_ranks(const CpTarget& target, Index max_rank, const CpOptions& options) {
  check_between("max_rank", max_rank, 1, max_cp_rank, "the limit of the rank");
  RankComparison comparison;
  std::vector<RankFit>& fits = comparison.fits;
  std::vector<Cp> models;
  Index last_real = 1;  // the last rank that gains more than a fit to noise would
  double last_error = target.squared_norm;
  for (Index k = 1; k <= max_rank && (k == 1 || !target.workers.cancelled()); ++k) {
    const Cp& model = models.emplace_back(fit_cp(target, k, options));
    fits.push_back({k, model.report, core_consistency(target, model)});
    const double error = squared(model.report.residual) * target.squared_norm;
    if (std::exchange(last_error, error) - error >
        noise_floor(target, cp_capacity(target, k, options.nonnegative), error))
      last_real = k;
  }
  if (last_real < std::ssize(fits) && is_sound(fits[last_real - 1])) {
    comparison.suggested = last_real;
  } else if (auto entries = target.entries()) {
    comparison.suggested =
        rank_by_held_out_entries(target.workers, std::move(*entries), models, options.nonnegative, fits);
  } else {
    comparison.suggested = rank_by_core_consistency(fits);
  }
  target.workers.record_cancel(fits.back().report);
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

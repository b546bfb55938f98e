#pragma once

#include <cmath>
#include <latent/core/workers.hpp>
#include <latent/tensor/checks.hpp>
#include <latent/tensor/fit_cp.hpp>
#include <latent/tensor/symmetric_als.hpp>

namespace latent {

struct SymmetricCpOptions {
  /// Without it the start is returned, with its best weights.
  bool polish = true;
  Index max_iterations = 1000;
  /// Stop when a step promises to lower |T - model|^2 by less than this share of it.
  double tolerance = 1e-8;
  Run run = {};
};

namespace detail {

/// The mean of a general model's factors, with their columns turned the same way.
inline Matrix<double> common_factor(const Cp& model) {
  Matrix<double> sum = model.factors[0];
  for (Index mode = 1; mode < std::ssize(model.factors); ++mode) {
    sum += scaled_columns(model.factors[mode], entrywise(column_dots(sum, model.factors[mode]), sign_of));
  }
  normalize_columns(sum);
  return sum;
}

inline Cp fit_symmetric_cp(const CpTarget& target, Index k, const SymmetricCpOptions& options) {
  check_rank(k);
  AlsOptions polish = checked_als_options({.max_iterations = options.max_iterations, .tolerance = options.tolerance});
  if (!options.polish) polish.least_gain = std::numeric_limits<double>::infinity();
  const Index d = target.shape[0];
  const Index order = std::ssize(target.shape);
  Cp model{{}, {Matrix<double>(d, 0)}};
  if (target.squared_norm > 0) {
    Random random(target.workers.run().seed);
    const auto rank = static_cast<Index>(std::min(static_cast<double>(k), symmetric_capacity(d, order, k).entries));
    const Cp start = cp_start(target, rank, symmetric_capacity(d, order, rank), random);
    if (start.report.status == Status::cancelled) polish.max_iterations = 1;
    const auto apply = [&](const Matrix<double>& u) { return target.mttkrp(Factors(order, u), 0); };
    const auto symmetric_polish = [&](const Matrix<double>& factor) {
      Cp fit = symmetric_als(target.workers, target, apply, factor, polish);
      fit.report.residual = relative_residual(target, fit, std::pow(fit.report.residual, 2));
      return fit;
    };
    model = symmetric_polish(common_factor(start));
    if (start.weights.size() < rank && options.polish && model.report.status != Status::cancelled &&
        model.report.residual > std::sqrt(target.loss_rounding())) {
      add_random_components(target.shape, rank, false, random, model);
      model = symmetric_polish(model.factors[0]);
    }
    model.report.start = start.report.start;
    model.report.absorb(start.report);
  }
  model = in_symmetric_form(model, k, order);
  diagnose(target, symmetric_capacity(d, order, k), model);
  return model;
}

}  // namespace detail

/// The symmetric CP model of rank k for a dense symmetric tensor of any order from 3. Components need not be
/// orthogonal.
///
/// It starts as `fit_cp` does: by Jennrich's algorithm up to rank d, and at order 4 by the subspace power method on the
/// d^2 x d^2 flattening up to rank d (d - 1) / 2. Both are exact for a generic tensor without noise. The polish is a
/// damped symmetric ALS, at 2 k size(T) operations a step.
template <DenseTensorInput T>
SymmetricCpModel<ScalarOf<T>> fit_symmetric_cp(const T& tensor, Index k, const SymmetricCpOptions& options = {}) {
  using S = ScalarOf<T>;
  const Workers workers(options.run);
  detail::check_shape(tensor_view(tensor).shape(), 3);
  const detail::DenseTarget<S> target(workers, detail::real_tensor(tensor));
  detail::check_symmetric(target.view(), target.squared_norm);
  return detail::cast_symmetric_model<S>(detail::fit_symmetric_cp(target, k, options));
}

}  // namespace latent

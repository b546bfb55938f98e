#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/tensor/detail/als.hpp>
#include <latent/tensor/detail/capacity.hpp>
#include <latent/tensor/detail/checks.hpp>
#include <latent/tensor/detail/cp_start.hpp>
#include <latent/tensor/detail/diagnose.hpp>
#include <latent/tensor/detail/fit_cp-inl.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/search.hpp>
#include <latent/tensor/detail/symmetric_als.hpp>
#include <latent/tensor/detail/target.hpp>
#include <latent/tensor/fit_symmetric_cp.hpp>
#include <latent/tensor/model.hpp>
#include <limits>

namespace latent::detail {

/// The mean of a general model's factors, with their columns turned the same way.
inline Matrix<double> common_factor(const Cp& model) {
  Matrix<double> sum = model.factors[0];
  for (Index mode = 1; mode < std::ssize(model.factors); ++mode) {
    sum += scaled_columns(model.factors[mode], entrywise(column_dots(sum, model.factors[mode]), sign_of));
  }
  normalize_columns(sum);
  return sum;
}

LATENT_LINKED CpModel<double> fit_symmetric_cp(const CpTarget& target, Index k, const SymmetricCpOptions& options) {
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
    const auto apply = [&](const Matrix<double>& u) { return target.mttkrp(Factors(order, u), 0); };
    const auto symmetric_polish = [&](const Matrix<double>& factor) {
      Cp fit = symmetric_als(target.workers, target, apply, factor, polish);
      fit.report.residual = relative_residual(target, fit, std::pow(fit.report.residual, 2));
      return fit;
    };
    model = symmetric_polish(common_factor(start));
    if (start.weights.size() < rank && options.polish && !target.workers.cancelled() &&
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

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
SymmetricCpModel<S> fit_symmetric_cp(const TensorView<S>& tensor, Index k, const SymmetricCpOptions& options) {
  const Workers workers(options.run);
  check_shape(tensor.shape(), 3);
  const DenseTarget<S> target(workers, tensor);
  check_symmetric(target.view(), target.squared_norm);
  return cast_symmetric_model<S>(detail::fit_symmetric_cp(target, k, options));
}
LATENT_INSTANTIATE(fit_symmetric_cp);

}  // namespace latent::detail::erased

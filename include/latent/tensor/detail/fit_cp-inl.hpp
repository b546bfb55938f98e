#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/tensor/detail/als.hpp>
#include <latent/tensor/detail/capacity.hpp>
#include <latent/tensor/detail/cp_start.hpp>
#include <latent/tensor/detail/diagnose.hpp>
#include <latent/tensor/detail/fit_listed.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/search.hpp>
#include <latent/tensor/detail/target.hpp>
#include <latent/tensor/detail/tensor_source.hpp>
#include <latent/tensor/fit_cp.hpp>
#include <latent/tensor/model.hpp>
#include <utility>

namespace latent::detail {

inline constexpr Index max_cp_rank = 2000;

inline void check_rank(Index k) { check_between("k", k, 1, max_cp_rank, "the limit of the rank"); }

inline AlsOptions checked_als_options(const CpOptions& options) {
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_at_least("tolerance", options.tolerance, 0.0);
  return {options.nonnegative, options.max_iterations, options.tolerance};
}

/// Replaces each component by its nonnegative part of the greatest norm.
inline void keep_nonnegative_parts(Cp& model) {
  for (Index r = 0; r < model.weights.size(); ++r) {
    // Signs flip in pairs. If the modes' own choices make an odd number, the mode that cares least gives way.
    bool odd = model.weights[r] < 0;
    Matrix<double>* most_even = &model.factors.front();
    const auto part = [&](const Matrix<double>& factor, double sign) {
      return sum_over(factor.rows(), [&](Index i) { return squared(positive_part(sign * factor(i, r))); });
    };
    for (Matrix<double>& factor : model.factors) {
      if (part(factor, 1) < part(factor, -1)) {
        factor.col(r) *= -1;
        odd = !odd;
      }
      if (part(factor, -1) > part(*most_even, -1)) most_even = &factor;
    }
    if (odd && part(*most_even, -1) > 0) most_even->col(r) *= -1;
  }
  for (Matrix<double>& factor : model.factors) factor = entrywise(std::move(factor), positive_part);
  model.weights = model.weights.cwiseAbs();
  normalize(model);
}

/// Pads a fit to k components, puts them in order and judges them.
inline Cp finish_cp(const CpTarget& target, Cp model, Index k, bool nonnegative) {
  if (model.factors.empty()) model.factors = no_factors(target.shape);
  model = in_standard_form(std::move(model), k);
  diagnose(target, cp_capacity(target, k, nonnegative), model);
  return model;
}

LATENT_LINKED CpModel<double> fit_cp(const CpTarget& target, Index k, const CpOptions& options) {
  check_rank(k);
  const AlsOptions polish = checked_als_options(options);
  if (target.squared_norm == 0) return finish_cp(target, {}, k, options.nonnegative);

  // No tensor needs more components than it has fibres along its longest mode.
  const auto rank = static_cast<Index>(std::min<double>(
      static_cast<double>(k), volume(target.shape) / static_cast<double>(std::ranges::max(target.shape))));
  Random random(target.workers.run().seed);
  // With more of all the entries, or for each parameter, zeros in the gaps mislead the algebra little.
  constexpr double small_share = 0.25;
  constexpr double few_for_a_parameter = 15;
  const Capacity capacity = cp_capacity(target, rank, options.nonnegative);
  const bool has_few =
      capacity.entries < std::min(small_share * volume(target.shape), few_for_a_parameter * capacity.parameters);
  const auto entries = has_few && target.shape.size() > 2 ? target.entries() : std::nullopt;
  Cp start = entries ? listed_start(target.workers, *entries, rank) : cp_start(target, rank, capacity, random);
  if (!entries) start.weights *= volume(target.shape) / target.observed_entries;
  if (options.nonnegative) keep_nonnegative_parts(start);
  if (!options.polish || target.workers.cancelled()) {
    start.report.residual = std::sqrt(target.squared_error(start) / target.squared_norm);
    return finish_cp(target, std::move(start), k, options.nonnegative);
  }

  Cp model = als(target, start, polish);
  const double exact = std::max(exact_residual(target), std::sqrt(target.loss_rounding()));
  // The search in the core speaks for the tensor only as far as the polish agrees with it.
  const auto angle = [&](Index r, bool from_start, Index s) {
    double cosine = 1;
    for (Index mode = 0; mode < std::ssize(model.factors); ++mode)
      cosine *= (from_start ? start : model).factors[mode].col(r).dot(model.factors[mode].col(s));
    return std::acos(std::min(std::abs(cosine), 1.0));
  };
  const bool settled = polish_agrees(model.weights.size(), angle) && model.weights.minCoeff() > 0 &&
                       model.report.status == Status::converged &&
                       hidden_component(target, model) == model.weights.size();
  if (model.weights.size() < rank && model.report.residual > exact) {
    add_random_components(target.shape, rank, options.nonnegative, random, model);
    model = als(target, std::move(model), polish);
  }
  if (!settled) {
    const auto at_random = [&] {
      return regrow(target, {.report = {{}, CpStart::random}}, rank, options.nonnegative, random);
    };
    model =
        search_cp(target, std::move(model),
                  {.als = polish, .good_enough = exact, .patience = target.has_missing() ? 6 : 3}, at_random, random);
  }
  return finish_cp(target, std::move(model), k, options.nonnegative);
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
CpModel<S> fit_cp(const TensorSource& tensor, Index k, const CpOptions& options) {
  const Workers workers(options.run);
  const auto target = tensor(workers, options.missing);
  return cast_model<S>(with_slices_checked(*target, detail::fit_cp(*target, k, options), k));
}
LATENT_INSTANTIATE(fit_cp);

template <Real S>
CpModel<S> polish_cp(const TensorSource& tensor, const CpModel<S>& start, const CpOptions& options) {
  const Workers workers(options.run);
  const auto target = tensor(workers, options.missing);
  const AlsOptions polish = checked_als_options(options);
  Cp model = checked_model(start, target->shape);
  const Index k = model.weights.size();
  check_rank(k);
  normalize(model);
  if (options.nonnegative) keep_nonnegative_parts(model);
  model = target->squared_norm == 0 ? Cp{} : als(*target, std::move(model), polish);
  return cast_model<S>(with_slices_checked(*target, finish_cp(*target, std::move(model), k, options.nonnegative), k));
}
LATENT_INSTANTIATE(polish_cp);

}  // namespace latent::detail::erased

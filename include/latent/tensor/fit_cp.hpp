#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/core/workers.hpp>
#include <latent/tensor/als.hpp>
#include <latent/tensor/cp_start.hpp>
#include <latent/tensor/diagnose.hpp>
#include <latent/tensor/missing.hpp>
#include <latent/tensor/model.hpp>
#include <latent/tensor/search.hpp>

namespace latent {

struct CpOptions {
  /// Keeps every factor nonnegative. T itself need not be.
  bool nonnegative = false;
  Missing missing = {};
  /// Without it the start is returned, which was fitted only to a compressed copy of T.
  bool polish = true;
  /// Sweeps in one run of ALS.
  Index max_iterations = 1000;
  /// Stop when a sweep lowers |T - model|^2 by less than this share of it.
  double tolerance = 1e-8;
  Run run = {};
};

namespace detail {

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

/// Whether every component is still, roughly, the one that it started as.
inline bool stayed_near(const Cp& start, const Cp& model) {
  Vector<double> cosines = Vector<double>::Ones(model.weights.size());
  for (Index mode = 0; mode < std::ssize(model.factors); ++mode)
    multiply_entries(cosines, column_dots(start.factors[mode], model.factors[mode]));
  return cosines.cwiseAbs().minCoeff() > 0.9 && model.weights.minCoeff() > 0;
}

/// Pads a fit to k components, puts them in order and judges them.
inline Cp finish_cp(const CpTarget& target, Cp model, Index k, bool nonnegative) {
  if (model.factors.empty()) {
    for (const Index size : target.shape) model.factors.emplace_back(size, 0);
  }
  model = in_standard_form(std::move(model), k);
  diagnose(target, cp_capacity(target, k, nonnegative), model);
  return model;
}

inline Cp fit_cp(const CpTarget& target, Index k, const CpOptions& options) {
  check_rank(k);
  const AlsOptions polish = checked_als_options(options);
  if (target.squared_norm == 0) return finish_cp(target, {}, k, options.nonnegative);

  // No tensor needs more components than it has fibres along its longest mode.
  const auto rank = static_cast<Index>(std::min<double>(
      static_cast<double>(k), volume(target.shape) / static_cast<double>(std::ranges::max(target.shape))));
  Random random(target.workers.run().seed);
  Cp start = cp_start(target, rank, cp_capacity(target, rank, options.nonnegative), random);
  start.weights *= volume(target.shape) / target.observed_entries;
  if (options.nonnegative) keep_nonnegative_parts(start);
  if (!options.polish || start.report.status == Status::cancelled) {
    start.report.residual = std::sqrt(target.squared_error(start) / target.squared_norm);
    return finish_cp(target, std::move(start), k, options.nonnegative);
  }

  Cp model = als(target, start, polish);
  const double exact = std::max(exact_residual(target), std::sqrt(target.loss_rounding()));
  // The search in the core speaks for the tensor only as far as the polish agrees with it.
  const bool settled = stayed_near(start, model) && model.report.status == Status::converged &&
                       hidden_component(target, model) == model.weights.size();
  if (model.weights.size() < rank && model.report.residual > exact) {
    add_random_components(target.shape, rank, options.nonnegative, random, model);
    model = als(target, std::move(model), polish);
  }
  if (!settled) {
    const auto at_random = [&] {
      return regrow(target, {.report = {{}, CpStart::random}}, rank, options.nonnegative, random);
    };
    model = search(target, std::move(model),
                   {.als = polish, .good_enough = exact, .patience = target.has_missing() ? 6 : 3}, at_random, random);
  }
  return finish_cp(target, std::move(model), k, options.nonnegative);
}

}  // namespace detail

/// The CP (PARAFAC) model of rank k for a dense or sparse tensor of any order from 2.
///
/// The modes are flattened into three groups and compressed to about k each. Jennrich's algorithm starts the fit if two
/// groups have at least k indices, and the subspace power method if one has and k <= (m - 1)(n - 1) for the other two.
/// Both are exact for a generic tensor without noise, the second once its restarts have met every component; other
/// ranks start at random. The rest is heuristic: accelerated ALS on the core, a search for better minima there, and ALS
/// on T. A sweep costs 4 k size(T) operations if T is dense, k order^2 for each entry if it is sparse, and about k^2
/// order size(T) if entries are missing.
template <TensorInput T>
CpModel<ScalarOf<T>> fit_cp(const T& tensor, Index k, const CpOptions& options = {}) {
  const Workers workers(options.run);
  const auto target = detail::make_target(workers, tensor, options.missing);
  return detail::cast_model<ScalarOf<T>>(detail::with_slices_checked(*target, detail::fit_cp(*target, k, options)));
}

/// Accelerated ALS from `start`, which may have been fitted to other data of this shape. It finds a local minimum.
/// `polish` is not read.
template <TensorInput T, Real S>
CpModel<S> polish_cp(const T& tensor, const CpModel<S>& start, const CpOptions& options = {}) {
  const Workers workers(options.run);
  const auto target = detail::make_target(workers, tensor, options.missing);
  const detail::AlsOptions polish = detail::checked_als_options(options);
  detail::Cp model = detail::checked_model(start, target->shape);
  const Index k = model.weights.size();
  detail::check_rank(k);
  detail::normalize(model);
  if (options.nonnegative) detail::keep_nonnegative_parts(model);
  model = target->squared_norm == 0 ? detail::Cp{} : detail::als(*target, std::move(model), polish);
  return detail::cast_model<S>(
      detail::with_slices_checked(*target, detail::finish_cp(*target, std::move(model), k, options.nonnegative)));
}

}  // namespace latent

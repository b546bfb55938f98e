#pragma once

#include <algorithm>
#include <cmath>
#include <latent/completion/complete_tensor.hpp>
#include <latent/completion/detail/listed_target.hpp>
#include <latent/completion/detail/observations.hpp>
#include <latent/tensor/detail/diagnose.hpp>
#include <latent/tensor/detail/search.hpp>
#include <optional>
#include <utility>

namespace latent {

namespace detail {

/// Over twice the components under a falling ridge, and then the largest of them. The spare ones give a way round local
/// minima. It starts in the span of the directions, or near the constant vectors, which with too few entries for any
/// unfolding are the only foothold.
inline Cp fit_from_wide(const CpTarget& target, const Factors& directions, Index k, bool near_constant,
                        Random& random) {
  constexpr double first_ridge = 0.01;
  constexpr double last_ridge = 1e-4;
  constexpr double ridge_fall = 0.93;  // in each sweep; a faster one more often ends in a local minimum
  constexpr int sweeps_to_recover = 3;
  const Index wide = 2 * k + 3;
  Cp model{Vector<double>::Constant(wide, inverse_root(static_cast<double>(wide))), {}, {{}, CpStart::random}};
  for (const Matrix<double>& span : directions) {
    const Matrix<double> noise = random.normal_matrix(span.rows(), wide);
    const double scale = std::sqrt(static_cast<double>(span.rows()) / static_cast<double>(k));
    model.factors.push_back(near_constant
                                ? Matrix<double>(0.3 * noise.array() + 1)
                                : 0.1 * noise + scale * multiply(span, random.normal_matrix(span.cols(), wide)));
  }
  normalize(model);
  for (double ridge = first_ridge; ridge > last_ridge && target.workers.proceed({"start", 0, 1}); ridge *= ridge_fall)
    als_sweep(target, {.ridge = ridge}, model);
  for (Index size = wide - 1; size >= k; --size) {
    model = with_components(model, top_indices(model.weights, size));
    for (int sweep = 0; sweep < sweeps_to_recover; ++sweep) als_sweep(target, {.ridge = last_ridge}, model);
  }
  return als(target, std::move(model), {.max_iterations = 500, .tolerance = 1e-5, .least_gain = 1e-28});
}

inline Cp complete_tensor(const ListedTarget& target, Index k, Index starts) {
  constexpr double exact = 1e-6;
  constexpr double same = 1e-3;  // as a share of the residual
  Factors directions;
  for (Index mode = 0; mode < std::ssize(target.shape); ++mode)
    directions.push_back(target.unfolding_directions(mode, k));
  Random random(target.workers.run().seed);
  bool is_confirmed = false;
  const auto restart = [&](const Cp& best, const Tries& tries) -> std::optional<Cp> {
    if (best.report.residual <= exact || is_confirmed) return std::nullopt;
    Cp trial = fit_from_wide(target, directions, k, tries.all % 2 == 0, random);
    is_confirmed = best.report.residual < 0.9 && std::abs(trial.report.residual / best.report.residual - 1) < same;
    return trial;
  };
  const auto gain = [](const Cp& trial, const Cp& best) { return best.report.residual - trial.report.residual; };
  Cp best =
      search(target.workers, fit_from_wide(target, directions, k, false, random), {starts - 1, starts}, restart, gain);
  best = with_slices_checked(target, std::move(best), 2 * k);
  if (best.report.residual > exact && !is_confirmed) {
    best.report.flag(
        FindingCode::not_unique,
        "no start fits exactly and no two agree on the best fit: there are too few entries, or the rank is wrong");
  }
  target.workers.record_cancel(best.report);
  return in_standard_form(std::move(best), k);
}

}  // namespace detail

template <Real S>
CpModel<S> complete_tensor(const SparseTensor<S>& observed, Index rank, const TensorCompletionOptions& options) {
  const Workers workers(options.run);
  detail::check_at_least("the tensor's order", observed.order(), Index{3});
  require(observed.values().size() > 0, "no entry is observed, but some must be");
  detail::check_between("rank", rank, 1, 200, "the limit");
  detail::check_at_least("starts", options.starts, Index{1});
  const Vector<double> values = observed.values().template cast<double>();
  const double unit = detail::unit_of(values);
  const SparseTensor<double> scaled(observed.shape(), observed.indices(), values / unit);
  detail::Cp model = values.isZero(0) ? detail::in_standard_form({{}, detail::no_factors(observed.shape())}, rank)
                                      : detail::complete_tensor({workers, scaled}, rank, options.starts);
  model.weights *= unit;
  return detail::cast_model<S>(model);
}
LATENT_INSTANTIATE(complete_tensor);

}  // namespace latent

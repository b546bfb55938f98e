#pragma once

#include <cmath>
#include <latent/core/top_indices.hpp>
#include <latent/tensor/detail/diagnose.hpp>
#include <latent/tensor/detail/listed_target.hpp>
#include <latent/tensor/detail/search.hpp>
#include <optional>
#include <utility>

/// CP from a small share of the entries.
namespace latent::detail {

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

/// The best of up to so many fits to the listed entries, which are not all zero. It stops once two agree.
inline Cp fit_listed(const Workers& workers, const Shape& shape, const Matrix<Index>& indices,
                     const Vector<double>& values, Index k, Index starts) {
  const double unit = values.stableNorm() / std::sqrt(static_cast<double>(values.size()));
  const SparseTensor<double> scaled(shape, indices, values / unit);
  const ListedTarget target(workers, scaled);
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
  best.weights *= unit;
  return in_standard_form(std::move(best), k);
}

/// A start for a dense tensor of which few entries are known. Its unfoldings would show little but the gaps.
inline Cp listed_start(const Workers& workers, const Tensor<double>& t, Index k) {
  constexpr Index starts = 8;
  const Index count = count_where(t.size(), [&](Index place) { return !std::isnan(t.data()[place]); });
  Matrix<Index> indices(count, t.order());
  Vector<double> values(count);
  for (Index place = 0, e = 0; place < t.size(); ++place) {
    if (std::isnan(t.data()[place])) continue;
    for_each_subscript(t.shape(), place, [&](Index mode, Index i) { indices(e, mode) = i; });
    values[e++] = t.data()[place];
  }
  Cp start = fit_listed(workers, t.shape(), indices, values, k, starts);
  start.report.forget_findings();
  return start;
}

}  // namespace latent::detail

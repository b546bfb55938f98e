#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/robust/detail/components.hpp>
#include <latent/robust/detail/kept_rows.hpp>
#include <utility>
#include <vector>

/// What bounds the error when the covariance is unknown. Along any direction, the clean rows vary at least as much as
/// the tightest window of that many rows. So if all the rows vary little more than some window does, the mean is within
/// O(sqrt(epsilon)) clean deviations (Steinhardt, Charikar, Valiant 2018).
namespace latent::detail {

/// The values between two bounds.
struct Window {
  double low = 0;
  double high = 0;
  double size = 0;
  double mean = 0;
  double deviation = 0;
  double skewness = 0;

  Window() = default;

  Window(const Team& team, const std::vector<double>& values, double from, double to) : low(from), high(to) {
    std::array<double, 4> sums{};
    const double middle = (low + high) / 2;
    for (const double value : values) {
      const double v = value - middle;
      if (holds(value)) sums = {sums[0] + 1, sums[1] + v, sums[2] + v * v, sums[3] + v * v * v};
    }
    team.sum(sums);
    size = std::max(sums[0], 1.0);
    const double shift = sums[1] / size;
    mean = middle + shift;
    deviation = std::sqrt(positive_part(sums[2] / size - squared(shift)));
    if (deviation > 1e-4 * (high - low))
      skewness = (sums[3] / size - shift * (3 * squared(deviation) + squared(shift))) / std::pow(deviation, 3);
  }

  [[nodiscard]] bool holds(double value) const { return low <= value && value <= high; }
};

/// How far the rows may depart from their core. A lognormal column, about the most skewed that is common, passes both.
struct CoreRule {
  /// How many times as far as a bell's the core may reach, on the side that it is skewed to.
  double most_stretch = 1;
  /// Of the mean, in the core's deviations, however small epsilon is.
  double allowed_shift = 0;
  double most_variance_ratio = HUGE_VAL;
};

/// Outliers that thin out with distance would pass for a skewed tail under the first alone.
inline constexpr std::array core_rules{CoreRule{.most_stretch = 2, .most_variance_ratio = 10},
                                       CoreRule{.allowed_shift = 0.9}};

/// The tightest window that leaves out a share of the values, by concentration steps from the median. It then grows to
/// take in its own tails, which are longer on the side that it is skewed to. Its deviation counts as at least `least`.
inline Window core_of(const Team& team, const std::vector<double>& values, double spare_share, double least,
                      double most_stretch) {
  constexpr int concentration_steps = 3;
  constexpr int most_growing_steps = 12;
  constexpr double bell_reach = 3;  // deviations, and more for a few values, whose deviation may be small by chance
  Window core;
  core.mean = quantile_of(team, values, 0.5);
  std::vector<double> distances(values.size());
  for (int step = 0; step < concentration_steps; ++step) {
    std::ranges::transform(values, distances.begin(), [&](double value) { return std::abs(value - core.mean); });
    const double reach = (1 + 1e-9) * quantile_of(team, distances, 1 - spare_share);
    core = {team, values, core.mean - reach, core.mean + reach};
  }
  double size = 0;
  for (int step = 0; step < most_growing_steps && std::exchange(size, core.size) < core.size; ++step) {
    const double reach = bell_reach * (1 + 4 / core.size) * std::max(core.deviation, least);
    const auto stretch = [&](double skewness) {
      return std::clamp(1 + skewness - 0.5 * std::sqrt(6 / core.size), 1.0, most_stretch);
    };
    core = {team, values, std::min(core.low, core.mean - reach * stretch(-core.skewness)),
            std::max(core.high, core.mean + reach * stretch(core.skewness))};
  }
  core.deviation = std::max(core.deviation, least);
  return core;
}

struct Excess {
  /// Over 1, the rows outside the core must go.
  double size = 0;
  Index component = 0;
  Window core = {};
};

/// The component along which the kept rows are least like their core, beside the widest core of any, if
/// `spare` of them may be bad.
inline Excess worst_excess(const KeptRows& kept, const Components& top, const Matrix<double>& projections, Index spare,
                           const CoreRule& rule) {
  constexpr double most_shift = 2;        // deviations, times the root of epsilon
  constexpr double harmless_ratio = 1.6;  // with less variance than this, no shift can be too large
  const auto n = static_cast<double>(kept.size());
  const double allowed_shift =
      std::max(rule.allowed_shift, most_shift * std::sqrt(static_cast<double>(std::max(spare, kept.bad_rows())) / n));
  std::vector<Window> cores;
  double widest = 0;
  for (Index j = 0; j < top.variances.size() && top.variances[j] > harmless_ratio * squared(widest); ++j) {
    cores.push_back(core_of(kept.data().team(), column_of(projections, j), (static_cast<double>(spare) + 0.5) / n,
                            kept.step_along(top.directions.col(j)) / 2, rule.most_stretch));
    widest = std::max(widest, cores.back().deviation);
  }
  Excess worst;
  for (Index j = 0; j < std::ssize(cores) && widest > 0; ++j) {
    const double size =
        std::max(std::abs(cores[j].mean) / allowed_shift, std::sqrt(top.variances[j] / rule.most_variance_ratio)) /
        widest;
    if (size > worst.size && cores[j].size < n) worst = {size, j, cores[j]};
  }
  return worst;
}

}  // namespace latent::detail

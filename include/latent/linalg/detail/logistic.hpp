#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/hints.hpp>
#include <numbers>

namespace latent::detail {

inline double logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

/// log(1 + e^x).
inline double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

/// For positive x, to about 1e-8, by Stirling's series. `std::lgamma` writes to a global, so threads cannot share it.
inline double log_gamma(double x) {
  double product = 1;
  for (; x < 10; ++x) product *= x;
  return (x - 0.5) * std::log(x) - x + 1 / (12 * x) - 1 / (360 * x * x * x) +
         std::log(std::sqrt(2 * std::numbers::pi) / product);
}

/// The entropy of a choice between two positive counts, times their sum. For numbers or lanes.
inline constexpr auto choice_entropy = [](const auto& a, const auto& b)
                                           LATENT_INLINE { return a * log(1 + b / a) + b * log(1 + a / b); };

}  // namespace latent::detail

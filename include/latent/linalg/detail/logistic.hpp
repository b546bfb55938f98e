#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/hints.hpp>

namespace latent::detail {

inline double logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

/// log(1 + e^x).
inline double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

/// The entropy of a choice between two positive counts, times their sum. For numbers or lanes.
inline constexpr auto choice_entropy = [](const auto& a, const auto& b)
                                           LATENT_INLINE { return a * log(1 + b / a) + b * log(1 + a / b); };

}  // namespace latent::detail

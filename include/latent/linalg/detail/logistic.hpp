#pragma once

#include <algorithm>
#include <cmath>

namespace latent::detail {

inline double logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

/// log(1 + e^x).
inline double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

}  // namespace latent::detail

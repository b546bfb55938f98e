#pragma once

#include <numbers>

namespace latent::detail {

inline constexpr double full_turn = 2 * std::numbers::pi;

}  // namespace latent::detail

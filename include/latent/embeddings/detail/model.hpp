#pragma once

#include <algorithm>
#include <latent/core/types.hpp>

namespace latent::detail {

inline constexpr float heaviest_pair = 100;

/// How far the logarithm of a count is trusted. One below 1 is mostly chance, and so is a word's with itself.
inline float pair_weight(Index word, Index other, float count) {
  return word == other || count < 1 ? 0 : std::min(count, heaviest_pair);
}

}  // namespace latent::detail

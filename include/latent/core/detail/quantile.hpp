#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/types.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

/// A Gaussian's deviation over its median absolute deviation.
inline constexpr double deviations_per_mad = 1.4826;

/// A bound that the squared length of the longest of n standard Gaussian rows in d dimensions seldom passes (Laurent,
/// Massart 2000).
inline double longest_gaussian_square(double n, double d) {
  return d + 2 * std::sqrt(d * std::log(n)) + 2 * std::log(n);
}

inline Index quantile_place(Index count, double share) {
  return std::min(count - 1, static_cast<Index>(share * static_cast<double>(count)));
}

/// The value that this share of them precede in ascending order; 0 of nothing. O(n).
inline double quantile_of(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto place = values.begin() + quantile_place(std::ssize(values), share);
  auto first = values.begin();
  auto last = values.end();
  // Partitions without branches are several times as fast. What ties or poor pivots leave is for the library's.
  for (int round = 0; round < 32 && last - first > 8; ++round) {
    const auto [small, large] = std::minmax(*first, last[-1]);
    const double pivot = std::max(small, std::min(large, first[(last - first) / 2]));
    auto boundary = first;
    for (auto next = first; next != last; ++next) {
      const double value = std::exchange(*next, *boundary);
      *boundary = value;
      boundary += value < pivot ? 1 : 0;
    }
    if (boundary == first) break;
    (place < boundary ? last : first) = boundary;
  }
  std::nth_element(first, place, last);
  return *place;
}

inline double median_of(std::vector<double> values) { return quantile_of(std::move(values), 0.5); }

}  // namespace latent::detail

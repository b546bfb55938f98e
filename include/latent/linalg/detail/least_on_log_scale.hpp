#pragma once

#include <cmath>
#include <concepts>
#include <initializer_list>

namespace latent::detail {

/// A positive x at which f is least, by a search on ever finer grids. Each has the best x so far at its centre, and
/// `reach` points on either side, a ratio apart.
template <std::invocable<double> F>
double least_on_log_scale(const F& f, double start, std::initializer_list<double> ratios, int reach) {
  double best = start;
  double least = f(best);
  for (const double ratio : ratios) {
    const double centre = best;
    for (int place = -reach; place <= reach; ++place) {
      const double x = centre * std::pow(ratio, place);
      if (const double value = place == 0 ? least : f(x); value < least) {
        best = x;
        least = value;
      }
    }
  }
  return best;
}

}  // namespace latent::detail

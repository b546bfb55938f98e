#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <latent/core/workers.hpp>
#include <map>

namespace latent::detail {

/// Looks for the number of components, up to `most`, whose `cost` is least, among O(log k) of them. It climbs by a
/// third at a time to twice the best so far, since clusters in a row can look like one until there are nearly enough.
/// Then it closes in.
inline void choose_size(const Workers& workers, Index most, const std::function<double(Index)>& cost) {
  std::map<Index, double> costs;
  Index best = 1;
  const auto visit = [&](Index k) {
    const double own = costs[k] = cost(k);
    if (own < costs[best]) best = k;
  };
  for (Index k = 1; k <= 2 * best + 2 && !costs.contains(k) && (k == 1 || !workers.cancelled());
       k = std::min(most, k + std::max<Index>(1, k / 3)))
    visit(k);
  while (!workers.cancelled()) {
    const auto here = costs.find(best);
    const Index above = std::next(here) == costs.end() ? 0 : std::next(here)->first - best;
    const Index below = here == costs.begin() ? 0 : best - std::prev(here)->first;
    if (std::max(above, below) <= 1) break;
    visit(above > 1 ? best + above / 2 : best - below / 2);
  }
}

}  // namespace latent::detail

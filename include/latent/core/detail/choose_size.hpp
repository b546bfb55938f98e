#pragma once

#include <algorithm>
#include <functional>
#include <latent/core/workers.hpp>
#include <map>

namespace latent::detail {

struct SizeScore {
  /// Lower is better.
  double cost = 0;
  /// Nothing says that the fit has too many components.
  bool is_sound = true;
};

/// Looks for the number of components, up to `most`, whose cost is least, among O(log k) of them. It climbs by a third
/// at a time to twice the best so far, since clusters in a row can look like one until there are nearly enough. Then it
/// closes in.
inline void choose_size(const Workers& workers, Index most, const std::function<SizeScore(Index)>& score) {
  constexpr Index most_unsound = 2;  // in a row; such fits are the slowest, and larger ones would be no better
  std::map<Index, double> costs;
  Index best = 1;
  Index unsound = 0;
  const auto visit = [&](Index k) {
    const auto [cost, is_sound] = score(k);
    costs[k] = cost;
    if (cost < costs[best]) best = k;
    unsound = is_sound || k == best ? 0 : unsound + 1;
  };
  visit(1);
  for (Index k = 1; k < std::min(most, 2 * best + 2) && unsound < most_unsound && !workers.cancelled();)
    visit(k = std::min({most, 2 * best + 2, k + std::max<Index>(1, k / 3)}));
  while (!workers.cancelled()) {
    const auto here = costs.find(best);
    const Index above = std::next(here) == costs.end() ? 0 : std::next(here)->first - best;
    const Index below = here == costs.begin() ? 0 : best - std::prev(here)->first;
    if (std::max(above, below) <= 1) break;
    visit(above > 1 ? best + above / 2 : best - below / 2);
  }
}

}  // namespace latent::detail

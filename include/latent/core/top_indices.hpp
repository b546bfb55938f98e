#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <latent/core/types.hpp>
#include <numeric>
#include <vector>

namespace latent {

/// Where the `count` largest scores are, largest first. Ties go to the lower index.
inline std::vector<Index> top_indices(const Vector<double>& scores, Index count) {
  std::vector<Index> order(scores.size());
  std::iota(order.begin(), order.end(), Index{0});
  const auto end = order.begin() + std::min(count, scores.size());
  std::partial_sort(order.begin(), end, order.end(),
                    [&](Index a, Index b) { return scores[a] > scores[b] || (scores[a] == scores[b] && a < b); });
  return {order.begin(), end};
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

#pragma once

#include <latent/core/errors.hpp>
#include <latent/metrics/adjusted_rand_index.hpp>
#include <map>
#include <utility>
#include <vector>

namespace latent {

LATENT_LINKED double adjusted_rand_index(const std::vector<Index>& a, const std::vector<Index>& b) {
  require(a.size() == b.size(), "the labellings have ", a.size(), " and ", b.size(), " entries, but must have as many");
  std::map<std::pair<Index, Index>, double> in_both;
  std::map<Index, double> in_a;
  std::map<Index, double> in_b;
  // Each item pairs with the earlier ones of its group.
  double both = 0;
  double pairs_a = 0;
  double pairs_b = 0;
  double all = 0;
  for (Index i = 0; i < std::ssize(a); ++i) {
    both += in_both[{a[i], b[i]}]++;
    pairs_a += in_a[a[i]]++;
    pairs_b += in_b[b[i]]++;
    all += static_cast<double>(i);
  }
  if (both == pairs_a && both == pairs_b) return 1;
  const double by_chance = pairs_a * pairs_b / all;
  return (both - by_chance) / ((pairs_a + pairs_b) / 2 - by_chance);
}

}  // namespace latent

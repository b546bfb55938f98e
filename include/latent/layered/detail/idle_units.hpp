#pragma once

#include <algorithm>
#include <latent/core/detail/quantile.hpp>
#include <latent/layered/detail/model.hpp>
#include <latent/linalg/detail/bit_columns.hpp>
#include <set>
#include <utility>
#include <vector>

/// Groups of units that fire together without having a parent of their own.
namespace latent::detail {

inline Index positive_children(const Layer& layer, Index u) {
  return std::ranges::count(layer.children[u], 1, &Wire::sign);
}

inline Index usual_children(const Layer& layer) {
  std::vector<double> counts(layer.activity.size());
  for (Index u = 0; u < layer.activity.size(); ++u) counts[u] = static_cast<double>(positive_children(layer, u));
  return static_cast<Index>(median_of(std::move(counts)));
}

/// A unit that is on just when one of some others is stands for the children that they have in common.
inline bool unites_the_rows_of_others(const Activity& hidden, Index u) {
  const RowSet& rows = hidden.units[u];
  RowSet uncovered = rows;
  for (const RowSet& other : hidden.units) {
    if (const Index both = other.overlap(rows); &other != &rows && both > 0 && 10 * both > 9 * other.size())
      uncovered.remove(other);
  }
  return 10 * uncovered.size() < rows.size();
}

/// A unit whose children are those of some others is a copy, or belongs to a higher layer.
inline bool unites_the_children_of_others(const Layer& layer, Index u) {
  std::set<int> own;
  for (const auto [v, sign] : layer.children[u]) {
    if (sign > 0) own.insert(v);
  }
  const auto is_own = [&](const Wire& wire) { return wire.sign > 0 && own.contains(wire.unit); };
  std::set<int> covered;
  for (Index w = 0; w < layer.activity.size(); ++w) {
    if (w == u || 10 * std::ranges::count_if(layer.children[w], is_own) < 6 * positive_children(layer, w)) continue;
    for (const Wire& wire : layer.children[w]) {
      if (is_own(wire)) covered.insert(wire.unit);
    }
  }
  return 10 * covered.size() > 6 * own.size();
}

/// A unit with under three positive children only patches errors, and so does one that is hardly ever on.
inline void drop_idle_units(Layer& layer, Index least_children = 3) {
  for (Index u = layer.activity.size() - 1; u >= 0; --u) {
    const bool is_patch = positive_children(layer, u) < least_children || layer.activity.units[u].size() < 10;
    if (!is_patch && !unites_the_rows_of_others(layer.activity, u) && !unites_the_children_of_others(layer, u))
      continue;
    layer.children.erase(layer.children.begin() + u);
    layer.activity.units.erase(layer.activity.units.begin() + u);
  }
}

}  // namespace latent::detail

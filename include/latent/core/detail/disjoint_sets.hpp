#pragma once

#include <latent/core/detail/pick_rows.hpp>
#include <vector>

namespace latent::detail {

/// The groups that some links make of 0, ..., count - 1.
class DisjointSets {
 public:
  explicit DisjointSets(Index count) : parents_(all_indices(count)) {}

  /// The member that stands for i's group.
  Index root(Index i) {
    while (parents_[i] != i) i = parents_[i] = parents_[parents_[i]];
    return i;
  }

  void link(Index a, Index b) {
    const Index target = root(b);
    parents_[root(a)] = target;
  }

 private:
  std::vector<Index> parents_;
};

}  // namespace latent::detail

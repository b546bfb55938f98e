#pragma once

#include <algorithm>
#include <latent/core/detail/checks.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/trees/model.hpp>
#include <vector>

namespace latent::detail {

LATENT_LINKED void check_tree(const LatentTree& tree) {
  require(tree.root() >= 3 && tree.root() % 2 == 1 && tree.transitions.size() == tree.parents.size(), "the tree has ",
          tree.parents.size(), " parents and ", tree.transitions.size(),
          " transitions, but n leaves need 2 n - 3 of each");
  check_distributions("root_distribution", tree.root_distribution);
  for (Index v = 0; v < tree.root(); ++v) {
    check_between("a parent", tree.parents[v], std::max(v + 1, tree.leaves()), tree.root(), "the root");
    require(tree.transitions[v].rows() == tree.states() && tree.transitions[v].cols() == tree.states(), "transitions[",
            v, "] must have a row and a column for each of the ", tree.states(), " states");
    check_distributions("a transition matrix", tree.transitions[v]);
  }
  const std::vector<std::vector<Index>> children = children_of(tree);
  for (Index v = tree.leaves(); v <= tree.root(); ++v)
    require(std::ssize(children[v]) == (v == tree.root() ? 3 : 2), "inner node ", v, " must have three neighbours");
}

LATENT_LINKED Matrix<double> node_marginals(const LatentTree& tree) {
  Matrix<double> marginals = Matrix<double>::Zero(tree.root() + 1, tree.states());
  marginals.row(tree.root()) = tree.root_distribution;
  for (Index v = tree.root() - 1; v >= 0; --v) {
    for (Index s = 0; s < tree.states(); ++s)
      add_scaled(marginals(tree.parents[v], s), row_of(tree.transitions[v], s), row_of(marginals, v), tree.states());
  }
  return marginals;
}

}  // namespace latent::detail

#pragma once

#include <latent/core/checks.hpp>
#include <latent/core/report.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/rows_and_columns.hpp>
#include <vector>

namespace latent {

/// `residual` is the log-likelihood that a further EM step promises, in nats over all sites.
struct TreeReport : Report {
  /// The mean over sites.
  double log_likelihood = 0;
  /// For each inner node but the root: by how many standard errors the edge above it beats the two other ways to join
  /// its four neighbours. 0 for the other nodes.
  Vector<double> support = {};
};

/// A Markov model on a tree. The leaves come first, in the order of the data's columns. Every node comes before its
/// parent, so the root is last. It has three children, since data cannot show where on a tree the root lies.
struct LatentTree {
  /// Of every node but the root.
  std::vector<Index> parents = {};
  /// Row s of transitions[v] is the distribution of v's state when its parent's is s.
  std::vector<Matrix<double>> transitions = {};
  RowVector<double> root_distribution = {};
  TreeReport report = {};

  [[nodiscard]] Index root() const { return std::ssize(parents); }
  [[nodiscard]] Index leaves() const { return (root() + 3) / 2; }
  [[nodiscard]] Index states() const { return root_distribution.size(); }
};

namespace detail {

inline std::vector<std::vector<Index>> children_of(const LatentTree& tree) {
  std::vector<std::vector<Index>> children(tree.root() + 1);
  for (Index v = 0; v < tree.root(); ++v) children[tree.parents[v]].push_back(v);
  return children;
}

inline void check_tree(const LatentTree& tree) {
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

/// Each node's distribution, as a row.
inline Matrix<double> node_marginals(const LatentTree& tree) {
  Matrix<double> marginals = Matrix<double>::Zero(tree.root() + 1, tree.states());
  marginals.row(tree.root()) = tree.root_distribution;
  for (Index v = tree.root() - 1; v >= 0; --v) {
    for (Index s = 0; s < tree.states(); ++s)
      add_scaled(marginals(tree.parents[v], s), row_of(tree.transitions[v], s), row_of(marginals, v), tree.states());
  }
  return marginals;
}

}  // namespace detail
}  // namespace latent

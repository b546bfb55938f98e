#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/linkage.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <vector>

namespace latent {

/// `residual` is the log-likelihood that a further EM step promises, in nats over all sites.
struct TreeReport : Report {
  /// The mean over sites.
  double log_likelihood = 0;
  /// For each inner node but the root: by how many standard errors the edge above it beats the two other ways to join
  /// its four neighbours. 0 for the other nodes.
  Vector<double> support = {};
  LATENT_FIELDS_AFTER(Report, log_likelihood, support);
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
  LATENT_MODEL(latent_tree, parents, transitions, root_distribution, report);

  [[nodiscard]] Index root() const { return std::ssize(parents); }
  [[nodiscard]] Index leaves() const { return (root() + 3) / 2; }
  [[nodiscard]] Index states() const { return root_distribution.size(); }
};

/// Each node's children; a leaf has none.
inline std::vector<std::vector<Index>> children_of(const LatentTree& tree) {
  std::vector<std::vector<Index>> children(tree.root() + 1);
  for (Index v = 0; v < tree.root(); ++v) children[tree.parents[v]].push_back(v);
  return children;
}

namespace detail {

LATENT_LINKED void check_tree(const LatentTree& tree);

/// Each node's distribution, as a row.
LATENT_LINKED Matrix<double> node_marginals(const LatentTree& tree);

}  // namespace detail
}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/trees/detail/model-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/trees/detail/sites.hpp>
#include <latent/trees/model.hpp>

namespace latent {

struct TreeOptions {
  /// The states of every node. 0 means one more than the largest symbol.
  Index states = 0;
  /// EM on the transitions. It leaves the topology alone.
  bool polish = true;
  Index max_iterations = 500;
  /// Stop when a step promises less log-likelihood than this, in nats over all sites.
  double tolerance = 0.01;
  Run run = {};
  LATENT_FIELDS(states, polish, max_iterations, tolerance, run);
};

namespace detail {

LATENT_LINKED double log_likelihood(const Workers& workers, const LatentTree& tree, const SitePatterns& sites);

LATENT_LINKED LatentTree fit_latent_tree(const Workers& workers, const SitePatterns& sites, const TreeOptions& options);

}  // namespace detail

/// The tree whose leaves are the columns of `symbols` (sites x leaves, from 0, and -1 where missing), and its
/// transitions.
///
/// It assumes that sites are independent draws from one Markov model on a binary tree, whose transition matrices are
/// neither singular nor permutations. Then quartets of log-det distances give the topology, and three-view
/// decompositions the transitions, from polynomially many sites (Mossel, Roch 2006). Averaging over near leaves is a
/// variant. For k states, the start costs O(sites leaves^2), and an EM step O(sites leaves k^2).
template <DenseInput Symbols>
LatentTree fit_latent_tree(const Symbols& symbols, const TreeOptions& options = {}) {
  const Workers workers(options.run);
  detail::check_between("the number of leaves", symbols.cols(), 3, 4096, "the limit");
  detail::check_between("states", options.states, 0, detail::SitePatterns::most_states, "the limit");
  detail::check_at_least("max_iterations", options.max_iterations, Index{1});
  detail::check_at_least("tolerance", options.tolerance, 0.0);
  return detail::fit_latent_tree(workers, detail::SitePatterns(symbols, options.states), options);
}

/// Summed over sites.
template <DenseInput Symbols>
double log_likelihood(const LatentTree& tree, const Symbols& symbols, const Run& run = {}) {
  detail::check_tree(tree);
  detail::check_between("the number of states", tree.states(), 1, detail::SitePatterns::most_states, "the limit");
  detail::check_columns("symbols", symbols.cols(), "the tree's leaves", tree.leaves());
  return detail::log_likelihood(Workers(run), tree, detail::SitePatterns(symbols, tree.states()));
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/trees/detail/fit_latent_tree-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

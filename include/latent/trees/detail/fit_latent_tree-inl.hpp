#pragma once

#include <latent/trees/detail/log_det.hpp>
#include <latent/trees/detail/sites.hpp>
#include <latent/trees/detail/tree_em.hpp>
#include <latent/trees/detail/tree_start.hpp>
#include <latent/trees/fit_latent_tree.hpp>
#include <latent/trees/model.hpp>

namespace latent::detail {

LATENT_LINKED double log_likelihood(const Workers& workers, const LatentTree& tree, const SitePatterns& sites) {
  return expected_transitions(workers, sites, tree, stacked_rows(tree)).bottomRows(1)(0, 0);
}

LATENT_LINKED LatentTree fit_latent_tree(const Workers& workers, const SitePatterns& sites,
                                         const TreeOptions& options) {
  require(sites.states() >= 2, "the symbols have ", sites.states(), " states, but must have at least 2");
  const LeafDistances distances = log_det_distances(workers, sites);
  LatentTree tree = TreeStart(workers, sites, distances).tree();
  TreeReport& report = tree.report;
  report.passes = 2;
  if (workers.proceed({"start", 1, 1}, report) && options.polish) {
    polish_tree(workers, sites, options.max_iterations, options.tolerance, tree);
  } else {
    report.log_likelihood = log_likelihood(workers, tree, sites) / sites.counts().sum();
  }
  for (Index leaf = 0; leaf < tree.leaves(); ++leaf) {
    if (has_a_relative(sites, distances, leaf)) continue;
    report.flag(FindingCode::no_structure, "leaf ", leaf,
                " (counting from 0) is no more like the others than chance makes it");
  }
  const Index inner_edges = tree.leaves() - 3;
  const Index unclear = count_where(inner_edges, [&](Index edge) { return report.support[tree.leaves() + edge] < 2; });
  if (unclear > 0) {
    report.flag(FindingCode::too_little_data, unclear, " of the ", inner_edges,
                " inner edges have a support below 2 standard errors; they need "
                "more sites, or the data does not come from a binary tree");
  }
  return tree;
}

}  // namespace latent::detail

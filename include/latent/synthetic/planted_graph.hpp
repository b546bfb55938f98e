#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/types.hpp>

namespace latent {

struct PlantedGraphOptions {
  Index nodes = 1000;
  Index communities = 2;
  /// The chance of an edge within a community, and between two.
  double within = 0.1;
  double between = 0.02;
  /// If it is positive, memberships are mixed: Dirichlet, with parameters that sum to it.
  double alpha0 = 0;
  std::int64_t seed = 0;
};

struct PlantedGraph {
  SparseMatrix<double> adjacency = {};
  /// Nodes x communities. Without mixing, node i is in community i mod k.
  Matrix<double> memberships = {};
};

/// A block model. It costs O(nodes^2 max(within, between)).
LATENT_LINKED PlantedGraph planted_graph(const PlantedGraphOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/synthetic/detail/planted_graph-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/types.hpp>

namespace latent {

struct PlantedNetworkOptions {
  Index causes = 20;
  Index findings = 100;
  /// Each cause has this many findings, chosen at random.
  Index degree = 15;
  /// Priors, leaks and weights are uniform from a quarter of these up to them.
  double prior = 0.2;
  double leak = 0.02;
  double weight = 0.9;
  std::int64_t seed = 0;
};

/// The arguments of a `NoisyOr`.
struct PlantedNetwork {
  Vector<double> priors = {};
  Vector<double> leaks = {};
  SparseMatrix<double> weights = {};
};

LATENT_LINKED PlantedNetwork planted_network(const PlantedNetworkOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/synthetic/detail/planted_network-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

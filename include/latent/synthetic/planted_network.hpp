#pragma once

#include <cstdint>
#include <latent/core/checks.hpp>
#include <latent/core/random.hpp>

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

inline PlantedNetwork planted_network(const PlantedNetworkOptions& options = {}) {
  detail::check_at_least("causes", options.causes, Index{1});
  detail::check_between("degree", options.degree, 1, options.findings, "the number of findings");
  detail::check_share("prior", options.prior);
  detail::check_share("leak", options.leak);
  detail::check_share("weight", options.weight);
  Random random(options.seed, -1);
  const auto up_to = [&](double most) { return most * (1 + 3 * random.uniform()) / 4; };
  PlantedNetwork net{
      Vector<double>(options.causes), Vector<double>(options.findings), {options.causes, options.findings}};
  for (double& leak : net.leaks) leak = up_to(options.leak);
  for (Index j = 0; j < options.causes; ++j) {
    net.priors[j] = up_to(options.prior);
    net.weights.startVec(j);
    for (const Index i : random.subset(options.degree, options.findings))
      net.weights.insertBack(j, i) = up_to(options.weight);
  }
  net.weights.finalize();
  return net;
}

}  // namespace latent

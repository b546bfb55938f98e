#pragma once

#include <latent/core/detail/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/synthetic/planted_network.hpp>

namespace latent {

LATENT_LINKED PlantedNetwork planted_network(const PlantedNetworkOptions& options) {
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

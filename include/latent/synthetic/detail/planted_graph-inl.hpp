#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/synthetic/planted_graph.hpp>
#include <vector>

namespace latent {

LATENT_LINKED PlantedGraph planted_graph(const PlantedGraphOptions& options) {
  const auto& [n, k, within, between, alpha0, seed] = options;
  detail::check_between("communities", k, 1, n, "the number of nodes");
  detail::check_share("within", within);
  detail::check_share("between", between);
  detail::check_at_least("alpha0", alpha0, 0.0);
  Random random(seed, 1);
  PlantedGraph planted{{n, n}, Matrix<double>(n, k)};
  for (Index i = 0; i < n; ++i) {
    planted.memberships.row(i) =
        alpha0 > 0 ? random.dirichlet(k, alpha0 / static_cast<double>(k)) : RowVector<double>::Unit(k, i % k);
  }
  // Geometric skips propose pairs at the larger chance.
  const double most = std::max(within, between);
  const auto skip = [&] {
    return 1 + static_cast<Index>(std::fmin(std::log(random.uniform()) / std::log1p(-most), 1e15));
  };
  std::vector<Eigen::Triplet<double>> edges;
  for (Index i = 0; i < n && most > 0; ++i) {
    for (Index j = i + skip(); j < n; j += skip()) {
      if (random.uniform() * most >=
          between + (within - between) * planted.memberships.row(i).dot(planted.memberships.row(j)))
        continue;
      edges.emplace_back(i, j, 1);
      edges.emplace_back(j, i, 1);
    }
  }
  planted.adjacency.setFromTriplets(edges.begin(), edges.end());
  return planted;
}

}  // namespace latent

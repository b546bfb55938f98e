#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/random.hpp>
#include <latent/synthetic/planted_separable.hpp>
#include <vector>

namespace latent {

template <Real S>
PlantedSeparable<S> planted_separable(const PlantedSeparableOptions& options) {
  const Workers workers({.threads = 1});
  const Index k = options.components;
  detail::check_between("components", k, 1, options.rows, "the number of rows");
  detail::check_at_least("columns", options.columns, Index{1});
  detail::check_at_least("concentration", options.concentration, 1e-9);
  detail::check_at_least("brightness", options.brightness, 0.0);
  detail::check_at_least("noise", options.noise, 0.0);

  Random random(options.seed);
  Matrix<double> h(k, options.columns);
  std::generate_n(h.data(), h.size(), [&] { return random.uniform(); });
  Matrix<double> w(options.rows, k);
  for (auto row : w.rowwise()) row = random.dirichlet(k, options.concentration);
  std::vector<Index> anchors;
  for (Index j = 0; j < k; ++j) {
    anchors.push_back(j * (options.rows / k) + random.below(options.rows / k));
    w.row(anchors.back()) = RowVector<double>::Unit(k, j);
  }
  for (auto row : w.rowwise()) row *= std::exp(options.brightness * random.normal());
  const Matrix<double> x = (w * h + options.noise * random.normal_matrix(options.rows, options.columns)).cwiseMax(0);
  return {x.cast<S>(), w.cast<S>(), h.cast<S>(), anchors};
}
LATENT_INSTANTIATE(planted_separable);

}  // namespace latent

#pragma once

#include <cmath>
#include <latent/core/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/core/workers.hpp>
#include <vector>

namespace latent {

struct PlantedSeparableOptions {
  Index rows = 500;
  Index columns = 50;
  Index components = 5;
  /// The Dirichlet concentration of a mixed row's weights, for each component.
  double concentration = 1;
  /// Each row is scaled by exp(brightness x a standard normal).
  double brightness = 0;
  /// The deviation of the Gaussian noise on each entry. The sum is clipped at zero.
  double noise = 0;
  std::int64_t seed = 0;
};

template <Real S>
struct PlantedSeparable {
  /// weights x components + noise.
  Matrix<S> data = {};
  Matrix<S> weights = {};
  /// Uniform in (0, 1).
  Matrix<S> components = {};
  /// The one pure row of each component.
  std::vector<Index> anchors = {};
};

/// A separable nonnegative matrix with known factors.
template <Real S = double>
PlantedSeparable<S> planted_separable(const PlantedSeparableOptions& options = {}) {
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

}  // namespace latent

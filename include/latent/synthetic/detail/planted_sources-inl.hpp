#pragma once

#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/synthetic/planted_sources.hpp>
#include <numbers>
#include <utility>

namespace latent {

LATENT_LINKED PlantedSources planted_sources(const PlantedSourcesOptions& options) {
  const Index d = options.dimension;
  const Index k = options.laplace_sources + options.uniform_sources;
  detail::check_at_least("rows", options.rows, Index{1});
  detail::check_at_least("dimension", d, Index{1});
  detail::check_between("laplace_sources", options.laplace_sources, 0, k, "all the sources");
  detail::check_at_least("noise", options.noise, 0.0);
  Random random(options.seed, 1);
  const Matrix<double> components = random.normal_matrix(k, d).rowwise().normalized();
  const Matrix<double> shape = random.normal_matrix(d, d);
  Matrix<double> sources(options.rows, k);
  for (auto row : sources.rowwise()) {
    for (Index j = 0; j < k; ++j) {
      const double u = random.uniform();
      row[j] = j < options.laplace_sources ? std::log(u / random.uniform()) / std::numbers::sqrt2
                                           : (2 * u - 1) * std::numbers::sqrt3;
    }
  }
  Matrix<double> data = detail::multiply(sources, components);
  if (options.noise > 0)
    detail::add_product(
        data, options.noise / std::sqrt(symmetric_eigen(detail::multiply(shape, shape.transpose())).values[0]),
        random.normal_matrix(options.rows, d), shape);
  return {std::move(data), components};
}

}  // namespace latent

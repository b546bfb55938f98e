#pragma once

#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/synthetic/planted_outliers.hpp>

namespace latent {

LATENT_LINKED PlantedOutliers planted_outliers(const PlantedOutliersOptions& options) {
  detail::check_at_least("rows", options.rows, Index{1});
  detail::check_at_least("dimension", options.dimension, Index{1});
  detail::check_share("share", options.share);
  const Index n = options.rows;
  const double root = std::sqrt(static_cast<double>(options.dimension));
  Random random(options.seed, 1);
  Matrix<double> directions = random.normal_matrix(10, options.dimension);
  directions.rowwise().normalize();
  PlantedOutliers planted{random.normal_matrix(n, options.dimension),
                          n - static_cast<Index>(std::lround(options.share * static_cast<double>(n)))};
  const double e = std::exp(1.0);
  for (Index i = 0; i < n; ++i) {
    auto row = planted.data.row(i);
    if (i < planted.clean_rows || options.attack == Attack::coordinate) {
      for (double& x : row) {
        if (options.inliers == Inliers::student_t3) x /= std::sqrt(2 * std::exp(random.log_of_gamma(1.5)));
        if (options.inliers == Inliers::lognormal) x = (std::exp(x) - std::sqrt(e)) / std::sqrt(e * (e - 1));
      }
    }
    if (i < planted.clean_rows) continue;
    const auto v = directions.row(options.attack == Attack::scattered ? i % 10 : 0);
    switch (options.attack) {
      case Attack::far: row += 10 * root * v; break;
      case Attack::shell: row = root * v + std::sqrt(0.1) * row; break;
      case Attack::coordinate: row += (3 - row.dot(v)) * v; break;
      case Attack::point: row = 3 * v; break;
      case Attack::scattered: row += 10 * v; break;
      case Attack::shifted: row += 3 * v; break;
    }
  }
  return planted;
}

}  // namespace latent

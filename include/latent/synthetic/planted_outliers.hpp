#pragma once

#include <cmath>
#include <cstdint>
#include <latent/core/checks.hpp>
#include <latent/core/random.hpp>

namespace latent {

/// Each has independent coordinates of mean 0 and variance 1.
enum class Inliers : std::uint8_t { gaussian, student_t3, lognormal };

/// With v a random unit vector.
enum class Attack : std::uint8_t {
  /// N(10 sqrt(d) v, I).
  far,
  /// N(sqrt(d) v, I / 10), whose rows are as long as the inliers.
  shell,
  /// Inliers whose coordinate along v is set to 3.
  coordinate,
  /// The point 3 v.
  point,
  /// N(10 v, I), for ten different v.
  scattered,
  /// N(3 v, I), which overlaps the inliers.
  shifted,
};

struct PlantedOutliersOptions {
  Index rows = 10000;
  Index dimension = 100;
  Inliers inliers = Inliers::gaussian;
  Attack attack = Attack::shell;
  double share = 0.1;
  std::int64_t seed = 0;
};

struct PlantedOutliers {
  /// The clean rows come first. Their true mean is 0.
  Matrix<double> data = {};
  Index clean_rows = 0;
};

inline PlantedOutliers planted_outliers(const PlantedOutliersOptions& options = {}) {
  detail::check_at_least("rows", options.rows, Index{1});
  detail::check_at_least("dimension", options.dimension, Index{1});
  detail::check_share("share", options.share);
  const Index n = options.rows;
  const double root = std::sqrt(static_cast<double>(options.dimension));
  Random random(options.seed, 1);
  Matrix<double> directions = random.normal_matrix(10, options.dimension);
  directions.rowwise().normalize();
  PlantedOutliers planted{random.normal_matrix(n, options.dimension),
                          n - std::lround(options.share * static_cast<double>(n))};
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

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/types.hpp>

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

LATENT_LINKED PlantedOutliers planted_outliers(const PlantedOutliersOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/synthetic/detail/planted_outliers-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once

#include <cmath>
#include <cstdint>
#include <latent/core/checks.hpp>
#include <latent/core/types.hpp>
#include <latent/linalg/rows_and_columns.hpp>
#include <latent/metrics/best_assignment.hpp>
#include <numbers>
#include <vector>

namespace latent {

enum class Distance : std::uint8_t {
  /// In degrees, whatever the rows' lengths: the spectral angle.
  angle,
  /// In degrees, whatever the rows' lengths and signs.
  unsigned_angle,
  /// Half the L1 distance, for rows that are distributions.
  total_variation,
};

struct Matching {
  /// For each true row, the found row that stands for it, and how far off that is.
  std::vector<Index> rows = {};
  Vector<double> distances = {};
};

/// Pairs each row of `truth` with a different row of `found`, at the least total distance.
template <DenseInput Truth, DenseInput Found>
Matching match_rows(const Truth& truth, const Found& found, Distance distance) {
  detail::check_columns("found", found.cols(), "truth", truth.cols());
  Matrix<double> a = truth.template cast<double>();
  Matrix<double> b = found.template cast<double>();
  if (distance != Distance::total_variation) {
    detail::normalize_rows(a);
    detail::normalize_rows(b);
  }
  Matrix<double> costs(a.rows(), b.rows());
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < b.rows(); ++j) {
      const auto difference = a.row(i) - b.row(j);
      // Unlike the arc cosine of a dot product, this resolves tiny angles.
      costs(i, j) = distance == Distance::total_variation
                        ? difference.lpNorm<1>() / 2
                        : 360 / std::numbers::pi * std::atan2(difference.norm(), (a.row(i) + b.row(j)).norm());
      if (distance == Distance::unsigned_angle) costs(i, j) = std::min(costs(i, j), 180 - costs(i, j));
    }
  }
  Matching matching{best_assignment(costs), Vector<double>(a.rows())};
  for (Index i = 0; i < a.rows(); ++i) matching.distances[i] = costs(i, matching.rows[i]);
  return matching;
}

}  // namespace latent

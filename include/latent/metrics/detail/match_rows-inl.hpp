#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/metrics/best_assignment.hpp>
#include <latent/metrics/match_rows.hpp>
#include <numbers>

namespace latent::detail::erased {

LATENT_LINKED Matching match_rows(const Matrix<double>& truth, const Matrix<double>& found, Distance distance) {
  check_columns("found", found.cols(), "truth", truth.cols());
  Matrix<double> a = truth;
  Matrix<double> b = found;
  if (distance != Distance::total_variation) {
    normalize_rows(a);
    normalize_rows(b);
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

}  // namespace latent::detail::erased

#pragma once

#include <latent/core/types.hpp>
#include <numeric>
#include <vector>

namespace latent::detail {

/// 0, ..., count - 1.
inline std::vector<Index> all_indices(Index count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), Index{0});
  return indices;
}

inline Matrix<double> pick_rows(const Matrix<double>& x, const std::vector<Index>& rows) {
  Matrix<double> picked(std::ssize(rows), x.cols());
  for (Index i = 0; i < picked.rows(); ++i) picked.row(i) = x.row(rows[i]);
  return picked;
}

}  // namespace latent::detail

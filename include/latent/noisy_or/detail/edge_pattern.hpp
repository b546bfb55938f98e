#pragma once

#include <latent/core/detail/checks.hpp>

namespace latent::detail {

inline void check_learning_size(Index causes, Index findings) {
  require((causes + 1) * findings <= 1 << 24, "there are ", causes, " causes and ", findings,
          " findings, but their product must be under 2^24 for learning");
}

/// 1 where there is an edge.
template <MatrixInput M>
Matrix<double> edge_pattern(const M& structure, Index findings) {
  check_columns("structure", structure.cols(), "findings", findings);
  check_learning_size(structure.rows(), findings);
  Matrix<double> pattern;
  pattern = structure.template cast<double>();
  check_block("structure", pattern, Sign::nonnegative, 0);
  for (Index e = 0; e < pattern.size(); ++e) pattern(e) = pattern(e) > 0 ? 1 : 0;
  return pattern;
}

}  // namespace latent::detail

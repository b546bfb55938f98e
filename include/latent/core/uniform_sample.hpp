#pragma once

#include <algorithm>
#include <latent/core/random.hpp>
#include <latent/core/row_passes.hpp>
#include <vector>

namespace latent::detail {

/// `count` of the rows, or all if there are no more, in their order. One pass, which also rejects NaN and infinity.
inline Matrix<double> uniform_sample(const RowPasses& rows, Index count) {
  const std::vector<Index> chosen = Random(rows.workers().run().seed, -1).subset(count, rows.rows());
  Matrix<double> sample(std::ssize(chosen), rows.cols());
  rows.for_each([&](const RowBlock& block) {
    check_block("X", block.x.transpose(), Sign::any, block.first);
    Index i = std::lower_bound(chosen.begin(), chosen.end(), block.first) - chosen.begin();
    for (; i < sample.rows() && chosen[i] < block.first + block.x.cols(); ++i) {
      sample.row(i) = block.x.col(chosen[i] - block.first);
    }
  });
  return sample;
}

}  // namespace latent::detail

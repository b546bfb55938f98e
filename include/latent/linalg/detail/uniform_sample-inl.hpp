#pragma once

#include <algorithm>
#include <latent/core/detail/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/uniform_sample.hpp>
#include <vector>

namespace latent::detail {

LATENT_LINKED Matrix<double> uniform_sample(const DenseReader& rows, Index count) {
  const std::vector<Index> chosen = Random(rows.workers().run().seed, -1).subset(count, rows.place().total);
  Matrix<double> sample = Matrix<double>::Zero(std::ssize(chosen), rows.cols());
  rows.for_each([&](const RowBlock& block) {
    check_block("X", block.x.transpose(), Sign::any, block.first);
    const Index first = rows.place().first + block.first;
    Index i = std::lower_bound(chosen.begin(), chosen.end(), first) - chosen.begin();
    for (; i < sample.rows() && chosen[i] < first + block.x.cols(); ++i) {
      sample.row(i) = block.x.col(chosen[i] - first);
    }
  });
  rows.team().sum(sample);
  return sample;
}

}  // namespace latent::detail

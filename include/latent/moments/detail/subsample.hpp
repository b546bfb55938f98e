#pragma once

#include <algorithm>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <numeric>
#include <vector>

namespace latent::detail {

struct Subsample {
  Matrix<double> rows = {};
  /// About 1 on average, or more where the rows' own weights are counts.
  Vector<double> weights = {};
};

/// About `count` of the centred rows of positive weight, each chosen by its own random stream, on every member.
///
/// Half of a row's chance follows its weighted squared distance from the mean, and its weight makes up for that
/// (Bachem, Lucic, Krause 2018). A uniform sample would miss a small, far cluster.
inline Subsample subsample(const DenseReader& rows, const RowVector<double>& variances, Index count) {
  const auto used = static_cast<double>(rows.used_rows());
  const double share = std::min(1.0, static_cast<double>(count) / used);
  const RowVector<double> scales = variances.cwiseInverse() / static_cast<double>(rows.cols());
  Vector<double> weights = Vector<double>::Zero(rows.rows());
  std::vector<Index> places(rows.rows() + 1);
  rows.for_each([&](const RowBlock& block) {
    const RowVector<double> distances = multiply(scales, Matrix<double>(block.x.cwiseAbs2()));
    for (Index i = 0, row = block.first; i < block.x.cols(); ++i, ++row) {
      const double importance = block.weights[i] * used / rows.total_weight() * (1 + distances[i]) / 2;
      const double chance = share == 1 ? 1 : std::min(1.0, share * importance);
      if (block.weights[i] == 0 || Random(rows.workers().run().seed, -1 - rows.place().first - row).uniform() > chance)
        continue;
      weights[row] = block.weights[i] * rows.sample_size() / rows.total_weight() * share / chance;
      places[row + 1] = 1;
    }
  });
  std::partial_sum(places.begin(), places.end(), places.begin());
  const Place mine(rows.team(), places.back());
  Subsample sample{Matrix<double>::Zero(mine.total, rows.cols()), Vector<double>::Zero(mine.total)};
  rows.for_each([&](const RowBlock& block) {
    for (Index i = 0, row = block.first; i < block.x.cols(); ++i, ++row) {
      if (places[row + 1] == places[row]) continue;
      sample.rows.row(mine.first + places[row]) = block.x.col(i);
      sample.weights[mine.first + places[row]] = weights[row];
    }
  });
  rows.team().sum(sample.rows);
  rows.team().sum(sample.weights);
  return sample;
}

}  // namespace latent::detail

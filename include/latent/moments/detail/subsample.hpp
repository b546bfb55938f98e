#pragma once

#include <algorithm>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/core/detail/quantile.hpp>
#include <latent/core/random.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/moments/detail/resolution.hpp>
#include <tuple>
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
  rows.for_each([&](const RowBlock& block) {
    RowVector<double> distances = RowVector<double>::Zero(block.x.cols());
    for (Index l = 0; l < rows.cols() && share < 1; ++l) {
      const auto add_square = [scale = scales[l]](const auto& sum, const auto& x)
                                  LATENT_INLINE { return sum + scale * x * x; };
      set_row(distances.data(), distances.size(), add_square, distances.data(), row_of(block.x, l));
    }
    for (Index i = 0, row = block.first; i < block.x.cols(); ++i, ++row) {
      const double importance = block.weights[i] * used / rows.total_weight() * (1 + distances[i]) / 2;
      const double chance = share == 1 ? 1 : std::min(1.0, share * importance);
      if (block.weights[i] == 0 || Random(rows.workers().run().seed, -1 - rows.place().first - row).uniform() > chance)
        continue;
      weights[row] = block.weights[i] * rows.sample_size() / rows.total_weight() * share / chance;
    }
  });
  std::vector<Index> picked = all_indices(rows.rows());
  std::erase_if(picked, [&](Index row) { return weights[row] == 0; });
  const Place mine(rows.team(), std::ssize(picked));
  Subsample sample{Matrix<double>::Zero(mine.total, rows.cols()), Vector<double>::Zero(mine.total)};
  std::ignore = rows.sum(picked, 0, 0, [&](Matrix<double>& some, Index place, Matrix<double>&) {
    std::copy_n(some.data(), some.size(), row_of(sample.rows, mine.first + place));
    for (Index i = place; i < place + some.rows(); ++i) sample.weights[mine.first + i] = weights[picked[i]];
  });
  rows.team().sum(sample.rows);
  rows.team().sum(sample.weights);
  return sample;
}

/// Equal rows as one. Unless they can be equal `by_chance`, or are a heap beside the usual row, they are copies and no
/// new evidence.
inline Subsample without_copies(const Subsample& sample, const RowVector<double>& variances, bool by_chance) {
  const Vector<double> keys = times_vector(
      sample.rows, scaled_columns(Random(0).normal_matrix(1, variances.size()), entrywise(variances, inverse_root)));
  Vector<double> weights = sample.weights;
  std::vector<Index> kept;
  for (const Index i : top_indices(keys, keys.size())) {
    if (kept.empty() || sample.rows.row(i) != sample.rows.row(kept.back())) {
      kept.push_back(i);
    } else {
      weights[kept.back()] += weights[i];
    }
  }
  std::ranges::sort(kept);
  const auto copies = [&](Index i) { return weights[i] / sample.weights[i]; };
  std::vector<double> all_copies(kept.size());
  std::ranges::transform(kept, all_copies.begin(), copies);
  const double heap = least_heap * median_of(std::move(all_copies));
  const auto weight = [&](Index i) { return by_chance || copies(i) >= heap ? weights[i] : sample.weights[i]; };
  return {pick_rows(sample.rows, kept), tabulate(std::ssize(kept), [&](Index i) { return weight(kept[i]); })};
}

}  // namespace latent::detail

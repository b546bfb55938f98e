#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/views.hpp>
#include <latent/core/workers.hpp>
#include <latent/embeddings/detail/model.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <vector>

namespace latent::detail {

/// Descent on the sum over pairs of weight x (log count - |v + w|^2 - offset)^2, one word at a time.
///
/// Of rare pairs only those that happened are seen. So a ridge holds each vector to its start, which a word's pairs
/// must outweigh.
class SquaredNormFit {
 public:
  SquaredNormFit(const Workers& workers, const SparseMatrix<float>& counts, const Matrix<float>& start)
      : workers_(workers),
        counts_(sparse_view(counts)),
        dimension_(start.cols()),
        start_(Matrix<float>::Zero(start.rows(), padded(dimension_))) {
    start_.leftCols(dimension_) = start;
    vectors_ = start_;
    settle_offset();
  }

  [[nodiscard]] Matrix<float> vectors() const { return vectors_.leftCols(dimension_); }
  [[nodiscard]] double offset() const { return offset_; }
  [[nodiscard]] double residual() const { return residual_; }

  /// Words of one group move together, and are seldom each other's main partners.
  void sweep() {
    constexpr Index groups = 16;
    for (Index group = 0; group < std::min(groups, vectors_.rows()); ++group) {
      Matrix<float> moved(divide_up(vectors_.rows() - group, groups), vectors_.cols());
      workers_.for_blocks(moved.rows(), 8, [&](Range some) {
        for (Index i = some.begin; i < some.end; ++i) moved.row(i) = improved(group + i * groups);
      });
      for (Index i = 0; i < moved.rows(); ++i) vectors_.row(group + i * groups) = moved.row(i);
    }
    settle_offset();
  }

 private:
  static constexpr float ridge = 10 * heaviest_pair;

  struct Pair {
    const float* other;
    float weight;
    float misfit;
  };

  [[nodiscard]] std::vector<Pair> pairs_of(Index word) const {
    const auto [others, values, size] = counts_.row(word);
    const float* const v = &vectors_(word, 0);
    std::vector<Pair> pairs;
    pairs.reserve(size);
    for (Index e = 0; e < size; ++e) {
      const float weight = pair_weight(word, others[e], values[e]);
      if (weight == 0) continue;
      const float* const w = &vectors_(others[e], 0);
      const float squares =
          sum_along(vectors_.cols(), [](const auto& a, const auto& b) LATENT_INLINE { return square(a + b); }, v, w);
      pairs.push_back({w, weight, std::log(values[e]) - squares - static_cast<float>(offset_)});
    }
    return pairs;
  }

  /// The sum over pairs of weight x factor(pair) x (v + w).
  template <std::invocable<const Pair&> Factor>
  [[nodiscard]] static RowVector<float> pull(const RowVector<float>& v, const std::vector<Pair>& pairs,
                                             const Factor& factor) {
    RowVector<float> sum = RowVector<float>::Zero(v.size());
    float total = 0;
    for (const Pair& pair : pairs) {
      const float scale = pair.weight * factor(pair);
      total += scale;
      add_scaled(scale, pair.other, sum.data(), v.size());
    }
    return sum + total * v;
  }

  /// A Gauss-Newton step, by a few conjugate gradients.
  [[nodiscard]] RowVector<float> improved(Index word) const {
    const std::vector<Pair> pairs = pairs_of(word);
    const RowVector<float> v = vectors_.row(word);
    RowVector<float> rest =
        pull(v, pairs, [](const Pair& pair) { return 2 * pair.misfit; }) + ridge * (start_.row(word) - v);
    RowVector<float> direction = rest;
    RowVector<float> next = v;
    for (int step = 0; step < 3 && rest.squaredNorm() > 1e-12F; ++step) {
      const float along = v.dot(direction);
      const RowVector<float> image = ridge * direction + pull(v, pairs, [&](const Pair& pair) {
                                       return 4 * (along + dot(pair.other, direction.data(), v.size()));
                                     });
      const float before = rest.squaredNorm();
      const float length = before / direction.dot(image);
      next += length * direction;
      rest -= length * image;
      direction = rest + rest.squaredNorm() / before * direction;
    }
    return next;
  }

  void settle_offset() {
    const Eigen::Vector3d sums = workers_.sum_blocks(vectors_.rows(), 64, [&](Range words) {
      Eigen::Vector3d sum = Eigen::Vector3d::Zero();
      for (Index word = words.begin; word < words.end; ++word) {
        for (const auto [other, weight, misfit] : pairs_of(word))
          sum += weight * Eigen::Vector3d(1, misfit, misfit * misfit);
      }
      return sum;
    });
    if (sums[0] == 0) return;
    offset_ += sums[1] / sums[0];
    residual_ = std::sqrt(std::max(0.0, sums[2] / sums[0] - std::pow(sums[1] / sums[0], 2)));
  }

  const Workers& workers_;
  SparseView<float> counts_;
  Index dimension_;
  Matrix<float> start_;
  Matrix<float> vectors_;
  double offset_ = 0;
  double residual_ = 0;
};

}  // namespace latent::detail

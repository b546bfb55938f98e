#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/random.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <limits>
#include <utility>
#include <vector>

namespace latent::detail {

/// Lloyd's algorithm on weighted points, from greedy k-means++ seeds (Arthur, Vassilvitskii 2007).
class KMeans {
 public:
  KMeans(const Workers& workers, const Matrix<double>& points, const Vector<double>& weights)
      : workers_(workers),
        points_(points),
        columns_(points.transpose()),
        weights_(weights),
        lengths_(row_dots(points, points)) {}

  /// Each point's cluster, in the run that ends with the least weighted sum of squared distances.
  std::vector<Index> best_labels(Index k, int runs, Random& random) const {
    std::vector<Index> best;
    double least = std::numeric_limits<double>::infinity();
    for (int run = 0; run < runs; ++run) {
      std::vector<Index> labels(points_.rows());
      const double error = lloyd(seeds(k, random), labels);
      if (run > 0 && error >= least) continue;
      best = std::move(labels);
      least = error;
    }
    return best;
  }

 private:
  /// A row for each centre.
  [[nodiscard]] Matrix<double> squared_distances_to(const Matrix<double>& centres) const {
    Matrix<double> distances(centres.rows(), points_.rows());
    const Vector<double> own = row_dots(centres, centres);
    workers_.for_blocks(points_.rows(), 1024, [&](Range some) {
      set_product(distances.middleCols(some.begin, some.size()), centres, columns_.middleCols(some.begin, some.size()));
      for (Index j = 0; j < centres.rows(); ++j) {
        const auto distance = [length = own[j]](const auto& overlap, const auto& other)
                                  LATENT_INLINE { return larger(other - 2 * overlap + length, 0); };
        set_row(&distances(j, some.begin), some.size(), distance, &distances(j, some.begin), &lengths_[some.begin]);
      }
    });
    return distances;
  }

  static void keep_least(const double* x, double* least, Index size) {
    set_row(least, size, [](const auto& a, const auto& b) LATENT_INLINE { return smaller(a, b); }, x, least);
  }

  Matrix<double> seeds(Index k, Random& random) const {
    Matrix<double> centres(k, points_.cols());
    centres.row(0) = points_.row(random.choose(weights_));
    Vector<double> nearest = flattened(squared_distances_to(centres.middleRows(0, 1)));
    Matrix<double> tries(2 + static_cast<Index>(std::log(k)), points_.cols());
    for (Index j = 1; j < k; ++j) {
      const Vector<double> chances = nearest.cwiseProduct(weights_);
      for (Index t = 0; t < tries.rows(); ++t) tries.row(t) = points_.row(random.choose(chances));
      Matrix<double> after = squared_distances_to(tries);
      for (Index t = 0; t < tries.rows(); ++t) keep_least(nearest.data(), row_of(after, t), nearest.size());
      const Index best = arg_min(times_vector(after, weights_));
      centres.row(j) = tries.row(best);
      std::copy_n(row_of(after, best), nearest.size(), nearest.data());
    }
    return centres;
  }

  double lloyd(Matrix<double> centres, std::vector<Index>& labels) const {
    const Index n = points_.rows();
    Matrix<double> sums = Matrix<double>::Zero(centres.rows(), centres.cols());
    Vector<double> masses = Vector<double>::Zero(centres.rows());
    std::vector<Index> members(centres.rows());
    const auto count_in = [&](Index i, int sign) {
      add_scaled(sign * weights_[i], row_of(points_, i), row_of(sums, labels[i]), sums.cols());
      masses[labels[i]] += sign * weights_[i];
      members[labels[i]] += sign;
    };
    double error = std::numeric_limits<double>::infinity();
    for (int step = 0; step < 50; ++step) {
      const Matrix<double> distances = squared_distances_to(centres);
      Vector<double> nearest = Vector<double>::Map(distances.data(), n);
      for (Index j = 1; j < centres.rows(); ++j) keep_least(row_of(distances, j), nearest.data(), n);
      // Only the points that move change the sums.
      for (Index i = 0; i < n; ++i) {
        if (step > 0 && distances(labels[i], i) == nearest[i]) continue;
        if (step > 0) count_in(i, -1);
        labels[i] = arg_min(centres.rows(), [&](Index j) { return distances(j, i); });
        count_in(i, 1);
      }
      const double before = std::exchange(error, inner_product(nearest, weights_));
      if (error >= (1 - 1e-4) * before) break;
      for (Index j = 0; j < centres.rows(); ++j) {
        if (members[j] > 0 && masses[j] > 0)
          set_scaled(1 / masses[j], row_of(sums, j), row_of(centres, j), sums.cols());
      }
    }
    return error;
  }

  const Workers& workers_;
  const Matrix<double>& points_;
  Matrix<double> columns_;  // the points again, so that lanes run along them however few the clusters are
  const Vector<double>& weights_;
  Vector<double> lengths_;
};

}  // namespace latent::detail

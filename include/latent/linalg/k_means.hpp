#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/random.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/products.hpp>
#include <limits>
#include <utility>
#include <vector>

namespace latent::detail {

/// Lloyd's algorithm on weighted points, from greedy k-means++ seeds (Arthur, Vassilvitskii 2007).
class KMeans {
 public:
  KMeans(const Workers& workers, const Matrix<double>& points, const Vector<double>& weights)
      : workers_(workers), points_(points), weights_(weights), lengths_(row_dots(points, points)) {}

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
  [[nodiscard]] Matrix<double> squared_distances_to(const Matrix<double>& centres) const {
    Matrix<double> distances = product(workers_, points_, Matrix<double>(centres.transpose()));
    const Vector<double> own = row_dots(centres, centres);
    for (Index i = 0; i < distances.rows(); ++i) {
      const auto distance = [length = lengths_[i]](const auto& overlap, const auto& other) {
        return max(other - 2 * overlap + length, 0);
      };
      set_row(&distances(i, 0), own.size(), distance, &distances(i, 0), own.data());
    }
    return distances;
  }

  Matrix<double> seeds(Index k, Random& random) const {
    Matrix<double> centres(k, points_.cols());
    centres.row(0) = points_.row(random.choose(weights_));
    Vector<double> nearest = squared_distances_to(centres.middleRows(0, 1));
    Matrix<double> tries(2 + static_cast<Index>(std::log(k)), points_.cols());
    for (Index j = 1; j < k; ++j) {
      const Vector<double> chances = nearest.cwiseProduct(weights_);
      for (Index t = 0; t < tries.rows(); ++t) tries.row(t) = points_.row(random.choose(chances));
      const Matrix<double> distances = squared_distances_to(tries);
      const auto after = [&](Index i, Index t) { return std::min(nearest[i], distances(i, t)); };
      const Vector<double> errors = tabulate(tries.rows(), [&](Index t) {
        return sum_over(nearest.size(), [&](Index i) { return weights_[i] * after(i, t); });
      });
      const Index best = arg_min(errors);
      centres.row(j) = tries.row(best);
      for (Index i = 0; i < nearest.size(); ++i) nearest[i] = after(i, best);
    }
    return centres;
  }

  double lloyd(Matrix<double> centres, std::vector<Index>& labels) const {
    double error = std::numeric_limits<double>::infinity();
    for (int step = 0; step < 50; ++step) {
      const Matrix<double> distances = squared_distances_to(centres);
      Matrix<double> sums = Matrix<double>::Zero(centres.rows(), centres.cols());
      Vector<double> masses = Vector<double>::Zero(centres.rows());
      const double before = std::exchange(error, 0);
      for (Index i = 0; i < points_.rows(); ++i) {
        const double* const own = distances.row(i).data();
        const Index j = labels[i] = std::min_element(own, own + centres.rows()) - own;
        add_scaled(weights_[i], points_.row(i).data(), sums.row(j).data(), sums.cols());
        masses[j] += weights_[i];
        error += weights_[i] * own[j];
      }
      if (error >= (1 - 1e-4) * before) break;
      for (Index j = 0; j < centres.rows(); ++j) {
        if (masses[j] > 0) set_scaled(1 / masses[j], row_of(sums, j), row_of(centres, j), sums.cols());
      }
    }
    return error;
  }

  const Workers& workers_;
  const Matrix<double>& points_;
  const Vector<double>& weights_;
  Vector<double> lengths_;
};

}  // namespace latent::detail

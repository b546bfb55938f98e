#pragma once

#include <algorithm>
#include <cmath>
#include <latent/communities/detail/graph.hpp>
#include <latent/core/detail/quantile.hpp>
#include <latent/linalg/detail/k_means.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <vector>

namespace latent::detail {

/// The usual regulariser is the mean degree, which hides small communities of low degree. This one does not.
inline double light_regulariser(const Graph& graph) {
  return std::max(quantile_of({graph.degrees.begin(), graph.degrees.end()}, 0.02), graph.degrees.mean() / 8);
}

/// The top eigenpairs of the adjacency matrix, normalised by the degrees plus a regulariser (Qin, Rohe 2013). Without
/// that addition, dangling paths and small components take the top eigenvectors.
struct GraphSpectrum {
  GraphSpectrum(const Workers& workers, const Graph& graph, Index k, double regulariser)
      : scales((graph.degrees.array() + regulariser).rsqrt().cast<float>()) {
    const auto apply = [&](const Matrix<float>& block) {
      Matrix<float> image = graph.times<float>(workers, scales.asDiagonal() * block);
      image.array().colwise() *= scales.array();
      return image;
    };
    // The relaxation mends rough labels, so a large graph gets by with few passes.
    const Index passes = static_cast<Index>(
        std::clamp(4e9 / (static_cast<double>(graph.ends()) * static_cast<double>(k) + 1), 5.0, 60.0));
    pairs = top_eigenpairs<float>(workers, {graph.nodes(), apply}, k, {1e-3, passes});
    double squares = 0;
    double reach = 0;
    for (Index i = 0; i < graph.nodes(); ++i) {
      const auto [neighbours, weights, size] = graph.edges(i);
      double own = 0;
      for (Index e = 0; e < size; ++e) own += std::pow(weights[e] * scales[i] * scales[neighbours[e]], 2);
      squares += own * own;
      reach += own;
    }
    noise_edge = reach > 0 ? 2 * std::sqrt(squares / reach) : 0;
  }

  /// By k-means on the rows at unit length; on a sample of them, if there are many.
  [[nodiscard]] std::vector<Index> labels(const Workers& workers) const {
    const Index k = pairs.vectors.cols();
    Random random(workers.run().seed, -1);
    const std::vector<Index> some = random.subset(std::max<Index>(5000, 100 * k), pairs.vectors.rows());
    Matrix<double> points(std::ssize(some), k);
    for (Index i = 0; i < points.rows(); ++i) points.row(i) = pairs.vectors.row(some[i]).cast<double>();
    const Vector<double> weights = (normalize_rows(points).array() > 1e-7).cast<double>() + 1e-9;
    const std::vector<Index> known = KMeans(workers, points, weights).best_labels(k, 10, random);
    Matrix<float> centres = Matrix<float>::Zero(k, k);
    for (Index i = 0; i < points.rows(); ++i) centres.row(known[i]) += (weights[i] * points.row(i)).cast<float>();
    normalize_rows(centres);
    std::vector<Index> all = largest_in_rows(product(workers, pairs.vectors, Matrix<float>(centres.transpose())), k);
    for (Index i = 0; i < points.rows(); ++i) all[some[i]] = known[i];
    return all;
  }

  /// Among the first k columns.
  static std::vector<Index> largest_in_rows(const Matrix<float>& a, Index k) {
    std::vector<Index> places(a.rows());
    for (Index i = 0; i < a.rows(); ++i) places[i] = std::max_element(&a(i, 0), &a(i, 0) + k) - &a(i, 0);
    return places;
  }

  Vector<float> scales;
  Eigenpairs<float> pairs;
  /// About the second eigenvalue of a graph with these degrees and no communities.
  double noise_edge = 0;
};

}  // namespace latent::detail

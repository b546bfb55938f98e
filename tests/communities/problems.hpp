#pragma once

#include <filesystem>
#include <latent/communities.hpp>
#include <latent/core/random.hpp>
#include <latent/io/csv.hpp>
#include <latent/metrics/best_assignment.hpp>
#include <latent/synthetic/planted_graph.hpp>

namespace latent {

inline Index misplaced(const std::vector<Index>& labels, const std::vector<Index>& truth) {
  const Index k = 1 + std::max(std::ranges::max(labels), std::ranges::max(truth));
  Matrix<double> agreements = Matrix<double>::Zero(k, k);
  for (std::size_t i = 0; i < labels.size(); ++i) ++agreements(truth[i], labels[i]);
  Index count = std::ssize(labels);
  for (Index c = 0; const Index match : best_assignment(-agreements)) count -= std::lround(agreements(c++, match));
  return count;
}

inline std::vector<Index> cyclic_labels(Index n, Index k) {
  std::vector<Index> labels(n);
  for (Index i = 0; i < n; ++i) labels[i] = i % k;
  return labels;
}

/// A block model of 1,000 nodes in which each half of one block then becomes a clique. Some edges between blocks may go
/// too.
inline Matrix<double> after_adversary(Index k, double deleted, int seed) {
  const double unit = std::log(1000) / 1000;
  Matrix<double> a =
      planted_graph({.communities = k, .within = 8 * static_cast<double>(k) * unit, .between = 4 * unit, .seed = seed})
          .adjacency;
  Random random(seed, 5);
  for (Index i = 0; i < 1000; ++i) {
    for (Index j = 0; j < i; ++j) {
      if (i % k == 0 && j % k == 0 && i / 500 == j / 500) a(i, j) = a(j, i) = 1;
      if (i % k != j % k && random.uniform() < deleted) a(i, j) = a(j, i) = 0;
    }
  }
  return a;
}

inline SparseMatrix<double> read_edges(const std::filesystem::path& path) {
  const Matrix<double> pairs = read_csv<double>(path);
  const Index n = 1 + std::lround(pairs.maxCoeff());
  Matrix<double> a = Matrix<double>::Zero(n, n);
  for (const auto& pair : pairs.rowwise())
    a(std::lround(pair[0]), std::lround(pair[1])) = a(std::lround(pair[1]), std::lround(pair[0])) = 1;
  return a.sparseView();
}

/// The mean L1 error of a node, under the best matching of the communities.
inline double membership_error(const Matrix<double>& found, const Matrix<double>& truth) {
  const Matrix<double> costs = Matrix<double>::NullaryExpr(
      truth.cols(), truth.cols(), [&](Index a, Index b) { return (truth.col(a) - found.col(b)).cwiseAbs().mean(); });
  double error = 0;
  for (Index c = 0; const Index match : best_assignment(costs)) error += costs(c++, match);
  return error;
}

}  // namespace latent

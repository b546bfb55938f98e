#pragma once

#include <algorithm>
#include <latent/communities/detail/graph.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <vector>

namespace latent::detail {

/// Whether a dual solution proves that no partition, nor any point of the semidefinite relaxation, has more weight
/// within its communities, less the graph's density for each pair (Hajek, Wu, Xu 2016).
///
/// With M = A - density 11', the dual matrix is D - M - B. It must be positive semidefinite and send each community to
/// zero. That fixes the diagonal D, and the sums of B >= 0, which is taken to have rank one between any two
/// communities. For two communities, signs serve as labels, and no B is needed.
inline bool is_certified(const Workers& workers, const Graph& graph, const std::vector<Index>& labels, Index k) {
  const Index n = graph.nodes();
  const double density = graph.density();
  Vector<double> sizes = Vector<double>::Zero(k);
  for (const Index label : labels) ++sizes[label];
  Vector<double> diagonal(n);
  Vector<double> pulls(k);
  std::vector<double> slack_values;
  for (Index i = 0; i < n; ++i) {
    weigh_neighbours(graph, labels, i, pulls);
    pulls -= density * sizes;
    diagonal[i] = pulls[labels[i]] - (k == 2 ? pulls[1 - labels[i]] : 0);
    pulls[labels[i]] = 0;
    if (diagonal[i] + density < 0 || (k != 2 && pulls.maxCoeff() > 0)) return false;
    for (const double pull : pulls) slack_values.push_back(k == 2 ? 0 : -pull);
  }
  const auto slacks = Matrix<double>::Map(slack_values.data(), n, k);
  Matrix<double> totals = Matrix<double>::Zero(k, k);
  for (Index i = 0; i < n; ++i) totals.row(labels[i]) += slacks.row(i);

  // Scaling by the diagonal keeps the signs of the eigenvalues, and brings them together. Adding 1 makes the tolerance
  // relative.
  const Vector<double> scales = (diagonal.array() + density + 1).rsqrt();
  const auto apply = [&](const Matrix<double>& given) {
    const Matrix<double> block = scales.asDiagonal() * given;
    Matrix<double> image = graph.times(workers, block) - diagonal.asDiagonal() * block;
    image.rowwise() -= density * block.colwise().sum();
    // Entry (c, a) of `sent` is what community a gives through B to the members of c.
    std::vector<Matrix<double>> sent(k, Matrix<double>::Zero(k, block.cols()));
    for (Index j = 0; j < n; ++j) {
      for (Index c = 0; c < k; ++c) {
        if (slacks(j, c) > 0) sent[c].row(labels[j]) += slacks(j, c) / totals(labels[j], c) * block.row(j);
      }
    }
    for (Index i = 0; i < n; ++i) {
      for (Index a = 0; a < k; ++a) image.row(i) += slacks(i, a) * sent[labels[i]].row(a);
    }
    return Matrix<double>(scales.asDiagonal() * image + given);
  };
  const Eigenpairs<double> top = top_eigenpairs<double>(workers.quiet(), {n, apply}, std::min(n, k + 1), {1e-4, 100});
  return top.values[0] <= 1 + 1e-9 && top.report.status == Status::converged;
}

}  // namespace latent::detail

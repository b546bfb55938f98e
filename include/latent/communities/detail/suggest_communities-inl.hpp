#pragma once

#include <algorithm>
#include <cmath>
#include <latent/communities/detail/graph.hpp>
#include <latent/communities/suggest_communities.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>

namespace latent::detail {

inline Index count_communities(const Workers& workers, const Graph& graph, Index max_k) {
  if (graph.ends() == 0) return 1;
  Vector<double> degrees(graph.nodes());
  for (Index i = 0; i < graph.nodes(); ++i) degrees[i] = static_cast<double>(graph.edges(i).size);
  const double r = std::sqrt(std::max(degrees.squaredNorm() / degrees.sum() - 1, 1.21));
  // The Hessian is (r^2 - 1) I + D - r A. Scaled by its diagonal, it has as many negative eigenvalues as this has
  // above 1.
  const Vector<double> scales = (r / (degrees.array() + r * r - 1)).sqrt();
  const auto apply = [&](const Matrix<double>& block) {
    Matrix<double> image = Matrix<double>::Zero(block.rows(), block.cols());
    workers.for_blocks(graph.nodes(), 256, [&](Range some) {
      for (Index i = some.begin; i < some.end; ++i) {
        const auto [neighbours, weights, size] = graph.edges(i);
        for (Index e = 0; e < size; ++e)
          add_scaled(scales[i] * scales[neighbours[e]], &block(neighbours[e], 0), &image(i, 0), block.cols());
      }
    });
    return image;
  };
  const Eigenpairs<double> top =
      top_eigenpairs<double>(workers, {graph.nodes(), apply}, std::min(max_k, graph.nodes()), {1e-2, 40});
  return std::max<Index>(1, (top.values.array() > 1).count());
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
Index suggest_communities(const SparseView<S>& adjacency, Index max_k, const Run& run) {
  const Workers workers(run);
  check_between("max_k", max_k, 1, 1000, "the limit");
  return count_communities(workers, Graph(workers, adjacency), max_k);
}
LATENT_INSTANTIATE(suggest_communities);

}  // namespace latent::detail::erased

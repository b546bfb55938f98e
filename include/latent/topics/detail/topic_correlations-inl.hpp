#pragma once

#include <algorithm>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/linalg/products.hpp>
#include <latent/topics/infer_proportions.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/topic_correlations.hpp>

namespace latent::detail::erased {

template <Real S>
Matrix<S> topic_correlations(const TopicModel<S>& model, const SparseSource<S>& counts, const Run& run) {
  return with_workers(counts.team(), run, [&](const Workers& workers) -> Matrix<S> {
    check_not_empty("counts", counts);
    const Index k = model.topics.rows();

    // The Gram matrix of (1, proportions) holds the count, the sums and the sums of products.
    Matrix<double> moments = Matrix<double>::Zero(k + 1, k + 1);
    counts.for_each_chunk([&](const SparseView<S>& chunk, Index /*first*/) {
      Matrix<double> rows = Matrix<double>::Ones(chunk.rows(), k + 1);
      rows.rightCols(k) =
          latent::infer_proportions(model, MemoryRows(chunk), {.run = workers.run()}).template cast<double>();
      moments += gram(workers, rows);
    });
    counts.team().sum(moments);
    moments /= moments(0, 0);

    const auto covariance = [&](Index i, Index j) {
      return moments(i + 1, j + 1) - moments(i + 1, 0) * moments(j + 1, 0);
    };
    const Vector<double> scales = tabulate(k, [&](Index j) {
      return covariance(j, j) > 1e-12 * squared(moments(j + 1, 0)) ? inverse_root(covariance(j, j)) : 0;
    });
    return tabulate(k, k, [&](Index i, Index j) {
      return static_cast<S>(i == j ? 1 : std::clamp(covariance(i, j) * (scales[i] * scales[j]), -1.0, 1.0));
    });
  });
}
LATENT_INSTANTIATE(topic_correlations);

}  // namespace latent::detail::erased

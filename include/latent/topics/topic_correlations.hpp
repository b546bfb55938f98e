#pragma once

#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/reductions.hpp>
#include <latent/topics/infer_proportions.hpp>

namespace latent {

/// The correlations (k x k) between topics' proportions across the documents of a corpus (documents x V counts).
///
/// Proportions sum to 1, so unrelated topics correlate at about -1 / (k - 1). A topic whose proportion never varies
/// correlates with no other. Costs one `infer_proportions`, a chunk at a time.
template <Real S, SparseData Counts>
Matrix<S> topic_correlations(const TopicModel<S>& model, const Counts& counts, const Run& run = {}) {
  return detail::with_workers(team_of(counts), run, [&](const Workers& workers) -> Matrix<S> {
    const auto& source = sparse_rows_of(counts);
    detail::check_not_empty("counts", source);
    const Index k = model.topics.rows();

    // The Gram matrix of (1, proportions) holds the count, the sums and the sums of products.
    Matrix<double> moments = Matrix<double>::Zero(k + 1, k + 1);
    source.for_each_chunk([&](const auto& chunk, Index /*first*/) {
      Matrix<double> rows = Matrix<double>::Ones(chunk.rows(), k + 1);
      rows.rightCols(k) = infer_proportions(model, MemoryRows(chunk), {.run = workers.run()}).template cast<double>();
      moments += gram(workers, rows);
    });
    team_of(source).sum(moments);
    moments /= moments(0, 0);

    const auto covariance = [&](Index i, Index j) {
      return moments(i + 1, j + 1) - moments(i + 1, 0) * moments(j + 1, 0);
    };
    const Vector<double> scales = detail::tabulate(k, [&](Index j) {
      return covariance(j, j) > 1e-12 * detail::squared(moments(j + 1, 0)) ? detail::inverse_root(covariance(j, j)) : 0;
    });
    return detail::tabulate(k, k, [&](Index i, Index j) {
      return static_cast<S>(i == j ? 1 : std::clamp(covariance(i, j) * (scales[i] * scales[j]), -1.0, 1.0));
    });
  });
}

}  // namespace latent

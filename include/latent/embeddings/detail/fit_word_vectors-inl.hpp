#pragma once

#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/iterate.hpp>
#include <latent/core/random.hpp>
#include <latent/embeddings/detail/pmi_start.hpp>
#include <latent/embeddings/detail/squared_norm.hpp>
#include <latent/embeddings/fit_word_vectors.hpp>
#include <latent/embeddings/model.hpp>
#include <latent/linalg/products.hpp>
#include <utility>

namespace latent::detail {

/// Each word's total, once the matrix has shown itself symmetric on a random vector.
inline Vector<double> symmetric_totals(const Workers& workers, const SparseView<float>& counts) {
  Matrix<double> probes = Random(0).normal_matrix(counts.rows(), 2);
  probes.col(0).setOnes();
  const Matrix<double> sums = product(workers, counts, probes);
  require(1 <= sums.col(0).sum() && sums.col(0).sum() <= 1e30, "cooccurrences sums to ", sums.col(0).sum(),
          ", but must hold between 1 and 1e30 pairs");
  require((sums - transposed_product(workers, counts, probes)).norm() <= 1e-5 * sums.norm(),
          "cooccurrences is not symmetric, but must be; add its transpose to it");
  return sums.col(0);
}

inline WordVectors<float> fit_word_vectors(const Workers& workers, const SparseMatrix<float>& counts, Index dimension,
                                           const WordVectorOptions& options) {
  WordVectors<float> model = pmi_start(workers, counts, symmetric_totals(workers, sparse_view(counts)), dimension);
  WordVectorReport& report = model.report;
  if (const Index clear = (report.eigenvalues.array() > 1e-4 * report.eigenvalues[0]).count(); clear < dimension) {
    report.flag(FindingCode::too_many_components, "the pairs fill only ", clear, " of the ", dimension,
                " dimensions; use fewer, or more text");
  }
  SquaredNormFit fit(workers, counts, model.vectors);
  model.offset = fit.offset();
  report.residual = fit.residual();
  report.passes += 3;
  report.iterations = 0;
  if (!options.polish || !workers.proceed({"polish", 0, options.max_iterations}, report)) return model;
  iterate(workers, {"polish", options.max_iterations}, report, [&] {
    fit.sweep();
    report.passes += 2;
    if (!(fit.residual() < report.residual)) return true;
    model.vectors = fit.vectors();
    model.offset = fit.offset();
    return std::exchange(report.residual, fit.residual()) * (1 - options.tolerance) < fit.residual();
  });
  return model;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
WordVectors<S> fit_word_vectors(const SparseView<S>& cooccurrences, Index dimension, const WordVectorOptions& options) {
  const Workers workers(options.run);
  check_columns("cooccurrences", cooccurrences.cols(), "its rows", cooccurrences.rows());
  check_between("dimension", dimension, 2, cooccurrences.rows(), "the number of words");
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_share("tolerance", options.tolerance);
  check_entries(workers, "cooccurrences", cooccurrences, Sign::nonnegative);
  const WordVectors<float> model =
      detail::fit_word_vectors(workers, sparse_copy<float>(cooccurrences), dimension, options);
  return {model.vectors.cast<S>(), model.offset, model.report};
}
LATENT_INSTANTIATE(fit_word_vectors);

}  // namespace latent::detail::erased

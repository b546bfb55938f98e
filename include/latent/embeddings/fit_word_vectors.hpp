#pragma once

#include <latent/core/row_source.hpp>
#include <latent/embeddings/pmi_start.hpp>
#include <latent/embeddings/squared_norm.hpp>

namespace latent {

struct WordVectorOptions {
  /// Without it, the vectors are the spectral start.
  bool polish = true;
  Index max_iterations = 20;
  /// Stop when a sweep lowers the residual by less than this share of it.
  double tolerance = 0.1;
  Run run = {};
};

namespace detail {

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
    report.flag(Status::assumption_violated,
                concat("the pairs fill only ", clear, " of the ", dimension, " dimensions; use fewer, or more text"));
  }
  SquaredNormFit fit(workers, counts, model.vectors);
  model.offset = fit.offset();
  report.residual = fit.residual();
  report.passes += 3;
  report.iterations = 0;
  while (options.polish && workers.proceed({"polish", report.iterations, options.max_iterations}, report)) {
    fit.sweep();
    report.passes += 2;
    if (!(fit.residual() < report.residual)) break;
    model.vectors = fit.vectors();
    model.offset = fit.offset();
    ++report.iterations;
    if (std::exchange(report.residual, fit.residual()) * (1 - options.tolerance) < fit.residual()) break;
    if (report.iterations == options.max_iterations) {
      report.flag(Status::iteration_limit, "the polish was still gaining; raise max_iterations");
      break;
    }
  }
  return model;
}

}  // namespace detail

/// A vector for each word, from symmetric counts of pairs (words x words) such as `count_cooccurrences` gives.
///
/// If text is drawn from a slowly moving point in the vectors' space, PMI is about their inner product, and the
/// logarithm of a pair's count the squared norm of their sum (Arora, Li, Liang, Ma, Risteski 2016). The start is the
/// top eigenvectors of positive PMI, and the polish fits the squared norms. Neither stage has a proof of recovery. Each
/// of about 15 passes costs O(dimension nonzeros + words dimension^2), in float.
template <MatrixInput Counts>
WordVectors<ScalarOf<Counts>> fit_word_vectors(const Counts& cooccurrences, Index dimension,
                                               const WordVectorOptions& options = {}) {
  const Workers workers(options.run);
  const auto source = sparse_rows_of(cooccurrences);
  detail::check_columns("cooccurrences", source.cols(), "its rows", source.rows());
  detail::check_between("dimension", dimension, 2, source.rows(), "the number of words");
  detail::check_at_least("max_iterations", options.max_iterations, Index{1});
  detail::check_share("tolerance", options.tolerance);
  detail::check_entries(workers, "cooccurrences", source.view(), detail::Sign::nonnegative);
  const WordVectors<float> model =
      detail::fit_word_vectors(workers, detail::sparse_copy<float>(source.view()), dimension, options);
  return {model.vectors.cast<ScalarOf<Counts>>(), model.offset, model.report};
}

}  // namespace latent

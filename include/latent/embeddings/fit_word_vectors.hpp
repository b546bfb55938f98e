#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/run.hpp>
#include <latent/embeddings/model.hpp>

namespace latent {

struct WordVectorOptions {
  /// Without it, the vectors are the spectral start.
  bool polish = true;
  Index max_iterations = 20;
  /// Stop when a sweep lowers the residual by less than this share of it.
  double tolerance = 0.1;
  Run run = {};
  LATENT_FIELDS(polish, max_iterations, tolerance, run);
};

namespace detail::erased {

template <Real S>
WordVectors<S> fit_word_vectors(const SparseView<S>& cooccurrences, Index dimension, const WordVectorOptions& options);

}  // namespace detail::erased

/// A vector for each word, from symmetric counts of pairs (words x words) such as `count_cooccurrences` gives.
///
/// If text is drawn from a slowly moving point in the vectors' space, PMI is about their inner product, and the
/// logarithm of a pair's count the squared norm of their sum (Arora, Li, Liang, Ma, Risteski 2016). The start is the
/// top eigenvectors of positive PMI, and the polish fits the squared norms. Neither stage has a proof of recovery. Each
/// of about 15 passes costs O(dimension nonzeros + words dimension^2), in float.
template <MatrixInput Counts>
WordVectors<ScalarOf<Counts>> fit_word_vectors(const Counts& cooccurrences, Index dimension,
                                               const WordVectorOptions& options = {}) {
  return detail::with_sparse_view(
      cooccurrences, [&](const auto& rows) { return detail::erased::fit_word_vectors(rows, dimension, options); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/embeddings/detail/fit_word_vectors-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

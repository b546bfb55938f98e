#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/aligned_matrix.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/products.hpp>
#include <latent/linalg/detail/reductions.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/topics/detail/corpus.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/word_embedding.hpp>

namespace latent::detail {

/// Multiplies row i by scales[i].
template <class Scales, class Plain>
void scale_rows(const Workers& workers, const Scales& scales, Plain& x) {
  workers.for_blocks(x.rows(), product_block, [&](Range rows) {
    for (Index i = rows.begin; i < rows.end; ++i)
      set_scaled(static_cast<float>(scales(i)), row_of(x, i), row_of(x, i), x.cols());
  });
}

/// Dividing by the marginal evens out the words' noise; adding its mean keeps the rarest from being blown up.
inline Vector<double> word_scales(const CorpusSummary& corpus) {
  const Vector<double>& marginal = corpus.word_pairs;
  const auto used_words = static_cast<double>(count_above(marginal, 0));
  const double mean = used_words > 0 ? marginal.sum() / used_words : 1;
  return entrywise(marginal, [&](double own) { return inverse_root(own + mean); });
}

/// The co-occurrence matrix C, the sum over documents of (h h' - diag h) / (n - 1) for counts h and length n, scaled on
/// both sides by `scales`. Taking out diag h leaves only pairs of different tokens, so that C is unbiased.
template <Real S>
SymmetricOperator<float> cooccurrence(const Workers& workers, const SparseSource<S>& counts,
                                      const CorpusSummary& corpus, const Vector<double>& scales) {
  const auto apply = [&](const Matrix<float>& block) {
    AlignedMatrix<float> scaled(block.rows(), block.cols());
    workers.for_blocks(block.rows(), product_block, [&](Range words) {
      for (Index w = words.begin; w < words.end; ++w)
        set_scaled(static_cast<float>(scales[w]), row_of(block, w), row_of(scaled, w), block.cols());
    });
    AlignedMatrix<float> sums;
    counts.for_each_chunk([&](const SparseView<S>& chunk, Index first) {
      AlignedMatrix<float> documents(chunk.rows(), block.cols());
      set_sparse_product(workers, chunk, scaled, documents);
      scale_rows(workers, [&](Index i) { return pair_weight(corpus.lengths[first + i]); }, documents);
      accumulate(workers, sparse_transposed_product<AlignedMatrix<float>>(workers, chunk, documents), sums);
    });
    if (sums.size() == 0) sums = zeros<AlignedMatrix<float>>(workers, block.rows(), block.cols());
    team_of(counts).sum(sums);
    Matrix<float> image(block.rows(), block.cols());
    workers.for_blocks(block.rows(), product_block, [&](Range words) {
      for (Index w = words.begin; w < words.end; ++w) {
        const auto without_self = [scale = static_cast<float>(scales[w]),
                                   self = static_cast<float>(corpus.self_pairs[w])](const auto& all, const auto& own)
                                      LATENT_INLINE { return scale * (all - self * own); };
        set_row(row_of(image, w), sums.cols(), without_self, row_of(sums, w), row_of(scaled, w));
      }
    });
    return image;
  };
  return {counts.cols(), apply};
}

/// The edge of the spectrum that sampling alone gives, a heuristic after Marchenko and Pastur. The noise is Z' Z less
/// its diagonal, where Z's rows have variance r and its columns c, so its top eigenvalue is near r + 2 sqrt(r c).
inline double noise_floor(const CorpusSummary& corpus, const Vector<double>& scales) {
  const Vector<double> column_variances =
      tabulate(scales.size(), [&](Index w) { return corpus.self_pairs[w] * squared(scales[w]); });
  const double total = column_variances.sum();
  if (total == 0) return 0;
  const double r = total / corpus.documents;
  const double c = column_variances.squaredNorm() / total;
  return r + 2 * std::sqrt(r * c);
}

/// The eigenvalues, and the estimate of the next.
inline Vector<double> spectrum_of(const Eigenpairs<float>& pairs) {
  const Index k = pairs.values.size();
  return tabulate(k + 1, [&](Index j) { return j < k ? pairs.values[j] : pairs.report.next_value; });
}

/// Cuts an embedding's report down to k topics, and says whether the corpus supports that many.
inline TopicReport report_for_rank(TopicReport report, Index k) {
  report.eigenvalues = tabulate(k + 1, [&](Index j) { return report.eigenvalues[j]; });
  report.rank = std::clamp<Index>(count_above(report.eigenvalues, report.noise_floor), 1, k);
  if (report.rank < k) {
    report.flag(FindingCode::too_many_components, "only ", report.rank, " of the ", k,
                " topics stand above the corpus's sampling noise", "; use fewer topics or more text");
  }
  return report;
}

template <Real S>
WordEmbedding embed_words(const Workers& workers, const SparseSource<S>& counts, const CorpusSummary& corpus, Index k) {
  const Vector<double>& marginal = corpus.word_pairs;
  const Vector<double> scales = word_scales(corpus);
  const SymmetricOperator<float> c = cooccurrence(workers, counts, corpus, scales);
  // Rough vectors will do: what they miss lies in directions of nearly equal weight, or falls with the noise.
  const Eigenpairs<float> pairs = top_eigenpairs(workers, c, k, {.tolerance = 0.2, .max_passes = 30},
                                                 /*power_steps=*/2);

  // Row w of C over its sum is the distribution of the words seen beside w; here it is in the eigenvectors' basis.
  WordEmbedding embedding{c.apply(pairs.vectors), corpus.word_counts, corpus.word_documents, corpus.documents};
  const double unit = std::sqrt(marginal.sum());
  scale_rows(
      workers, [&](Index w) { return marginal[w] > 0 ? unit / (scales[w] * marginal[w]) : 0; }, embedding.points);

  TopicReport& report = embedding.report;
  report.passes = 2;
  report.absorb(pairs.report);
  report.eigenvalues = spectrum_of(pairs);
  report.noise_floor = noise_floor(corpus, scales);
  return embedding;
}

template <Real S>
void check_topic_count(const SparseSource<S>& counts, Index k) {
  check_not_empty("counts", counts);
  check_between("k", k, 1, counts.cols(), "the vocabulary's size");
}

}  // namespace latent::detail

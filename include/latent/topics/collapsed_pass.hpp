#pragma once

#include <algorithm>
#include <array>
#include <latent/core/row_source.hpp>
#include <latent/core/tiles.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/lanes.hpp>
#include <latent/linalg/reductions.hpp>
#include <latent/topics/corpus.hpp>
#include <latent/topics/fold_in.hpp>
#include <latent/topics/model.hpp>

namespace latent::detail {

/// The expected numbers of tokens in each topic. Rows are padded from k to a whole number of lanes.
struct TopicCounts {
  Index k = 0;
  Matrix<float> by_word;           // Nw + beta
  Matrix<float> by_document;       // Nd
  RowVector<float> inverse_sizes;  // 1 / (Nk + V beta), and 0 in the padding
};

/// Reassigns the tokens of one document after another.
///
/// A token's topic has probability g, proportional to (Nw + beta) (Nd + alpha) / (Nk + V beta), where the counts should
/// leave that token out. CVB0 stores every token's last g in order to subtract it. Here g is estimated from the full
/// counts, subtracted, and computed again, which needs no memory.
class TokenAssigner {
 public:
  TokenAssigner(const TopicCounts& counts, const TopicPriors& priors)
      : counts_(counts),
        priors_(priors),
        floor_(RowVector<float>::Zero(counts.by_word.cols())),
        affinity_(counts.by_word.cols()),
        assignments_(batch, counts.by_word.cols()) {}

  /// Adds the new assignments of some of a document's words to that document's sums and to those words' sums.
  template <Real S, std::integral I>
  void reassign(Index document, double length, Entries<S, I> words, float* document_sums, Matrix<float>& word_sums) {
    const Index width = floor_.size();
    const auto beta = static_cast<float>(priors_.beta);
    set_document_prior(priors_, counts_.k, length, floor_);
    floor_.array() *= counts_.inverse_sizes.array();
    affinity_ = floor_ + counts_.by_document.row(document).cwiseProduct(counts_.inverse_sizes);

    // Plain pointers, since the compiler must assume that a vector store can change any member.
    const float* const by_word = counts_.by_word.data();
    const float* const inverse_sizes = counts_.inverse_sizes.data();
    const float* const floor = floor_.data();        // alpha / (Nk + V beta)
    const float* const affinity = affinity_.data();  // (Nd + alpha) / (Nk + V beta)
    float* const assignments = assignments_.data();
    float* const sums = word_sums.data();

    std::array<float, batch> scales{};
    // Each step ends in a horizontal sum and a division. Taking a batch through one step at a time overlaps them.
    for (Index first = 0; first < words.size; first += batch) {
      const Index size = std::min(batch, words.size - first);
      const I* const columns = words.columns + first;
      const S* const values = words.values + first;
      for (Index e = 0; e < size; ++e) {
        totals_.col(e) = padded_products(by_word + columns[e] * width, affinity, width);
      }
      for (Index e = 0; e < size; ++e) scales[e] = one_token(static_cast<float>(values[e])) / totals_.col(e).sum();
      for (Index e = 0; e < size; ++e) {
        const float* const word = by_word + columns[e] * width;
        const float scale = scales[e];
        const Index ahead = words.columns[std::min(first + batch + e, words.size - 1)];
        Lanes<float> total = Lanes<float>::Zero();
        for (Index j = 0; j < width; j += lane_count) {
          // The arithmetic here hides the wait for the rows that the next step and the next batch need.
          prefetch(sums + columns[e] * width + j);
          prefetch(by_word + ahead * width + j);
          const Lanes<float> own = scale * lanes(word + j) * lanes(affinity + j);
          const Lanes<float> g = (lanes(word + j) - own).max(beta) *
                                 (lanes(affinity + j) - own * lanes(inverse_sizes + j)).max(lanes(floor + j));
          lanes(assignments + e * width + j) = g;
          total += g;
        }
        totals_.col(e) = total;
      }
      for (Index e = 0; e < size; ++e) scales[e] = static_cast<float>(values[e]) / totals_.col(e).sum();
      for (Index e = 0; e < size; ++e) {
        float* const word = sums + columns[e] * width;
        const float scale = scales[e];
        for (Index j = 0; j < width; j += lane_count) {
          const Lanes<float> g = lanes(assignments + e * width + j);
          lanes(word + j) += scale * g;
          lanes(document_sums + j) += scale * g;
        }
      }
    }
  }

 private:
  static constexpr Index batch = 16;

  const TopicCounts& counts_;
  TopicPriors priors_;
  RowVector<float> floor_;
  RowVector<float> affinity_;
  Matrix<float> assignments_;
  Eigen::Array<float, lane_count, batch> totals_;
};

/// The iteration converges slowly along a few directions, so each update goes on by this share of its step.
inline constexpr float overshoot = 0.7F;

/// Reassigns every token once. Updates `by_document`, and returns the words' new counts (V x padded k).
template <SparseRowSource Source>
Matrix<float> collapsed_pass(const Workers& workers, const Source& corpus, const Vector<float>& lengths,
                             const TopicPriors& priors, TopicCounts& counts) {
  const Index width = counts.by_word.cols();
  Matrix<float> word_sums;
  corpus.for_each_chunk([&](const typename Source::Chunk& chunk, Index first) {
    Matrix<float> chunk_sums = zeros<float>(workers, corpus.cols(), width);
    Matrix<float> document_sums(chunk.rows(), width);
    for_each_tile(workers, chunk, [&](const Tile& tile) {
      TokenAssigner assigner(counts, priors);
      auto fresh = rows_in(document_sums, tile.rows);
      if (tile.opens_rows) fresh.setZero();
      for (Index i = tile.rows.begin; i < tile.rows.end; ++i) {
        assigner.reassign(first + i, lengths[first + i], chunk.row(i).within(tile.columns), document_sums.row(i).data(),
                          chunk_sums);
      }
      auto kept = counts.by_document.middleRows(first + tile.rows.begin, tile.rows.size());
      if (tile.closes_rows) kept = (fresh + overshoot * (fresh - kept)).cwiseMax(0);
    });
    accumulate(workers, std::move(chunk_sums), word_sums);
  });
  if (word_sums.size() == 0) word_sums.setZero(corpus.cols(), width);
  reduce(corpus, word_sums);
  return word_sums;
}

}  // namespace latent::detail

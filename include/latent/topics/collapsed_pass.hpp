#pragma once

#include <algorithm>
#include <array>
#include <latent/core/row_source.hpp>
#include <latent/core/tiles.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/lanes.hpp>
#include <latent/linalg/reductions.hpp>
#include <latent/topics/corpus.hpp>
#include <latent/topics/model.hpp>
#include <utility>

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
        floor_(counts.by_word.cols()),
        affinity_(floor_.size()),
        assignments_(batch, floor_.size()) {
    set_scaled(static_cast<float>(priors.alpha), counts.inverse_sizes.data(), floor_.data(), floor_.size());
  }

  LATENT_KERNEL void start_document(Index document, double length) {
    const Index width = floor_.size();
    const float* const tokens = row_of(counts_.by_document, document);
    for (Index j = 0; j < width; j += lane_count) {
      prefetch(tokens, 2 * width + j);
      lanes(&affinity_[j]) = (lanes(tokens + j) + static_cast<float>(priors_.alpha)) * lanes(&counts_.inverse_sizes[j]);
    }
    const Index last = counts_.k - 1;
    floor_[last] = static_cast<float>(priors_.alpha + priors_.background * length) * counts_.inverse_sizes[last];
    affinity_[last] = floor_[last] + tokens[last] * counts_.inverse_sizes[last];
  }

  /// Adds the new assignments of some of the document's words to the document's sums and to those words' sums.
  /// `upcoming` is only fetched into the cache.
  template <Real S, std::integral I>
  void reassign(Entries<S, I> words, Entries<S, I> upcoming, float* document_sums, Matrix<float>& word_sums) {
    const Index width = floor_.size();
    const auto kernel = width == 16   ? &TokenAssigner::reassign_batch<16, S, I>
                        : width == 32 ? &TokenAssigner::reassign_batch<32, S, I>
                        : width == 48 ? &TokenAssigner::reassign_batch<48, S, I>
                        : width == 64 ? &TokenAssigner::reassign_batch<64, S, I>
                                      : &TokenAssigner::reassign_batch<any_width, S, I>;
    for (Index first = 0; first < words.size; first += batch) {
      const Entries<S, I> rest = words.from(first);
      const Entries<S, I> next = rest.size > batch ? rest.from(batch) : upcoming;
      (this->*kernel)(rest, next.size > 0 ? next : rest, affinity_.data(), floor_.data(), counts_.inverse_sizes.data(),
                      assignments_.data(), document_sums, word_sums.data());
    }
  }

 private:
  static constexpr Index batch = 32;
  static constexpr Index any_width = 0;

  /// Each step ends in a horizontal sum and a division. Taking a batch through one step at a time overlaps them. Given
  /// a fixed width and rows that cannot overlap, the compiler keeps the document's own rows in registers.
  template <Index Width, Real S, std::integral I>
  LATENT_KERNEL void reassign_batch(Entries<S, I> words, Entries<S, I> next, const float* __restrict affinity,
                                    const float* __restrict floor, const float* __restrict inverse_sizes,
                                    float* __restrict assignments, float* __restrict document_sums,
                                    float* __restrict word_sums) const {
    const Index size = std::min(batch, words.size);
    const Index width = Width == any_width ? floor_.size() : Width;
    const auto beta = static_cast<float>(priors_.beta);
    const float* const by_word = counts_.by_word.data();
    std::array<float, batch> scales;

    for (Index e = 0; e < size; ++e) {
      const float* const word = by_word + words.columns[e] * width;
      Lanes<float> total = 0;
      LATENT_ALONG_ROW for (Index j = 0; j < width; j += lane_count) total += lanes(word + j) * lanes(affinity + j);
      scales[e] = one_token(static_cast<float>(words.values[e])) / total.sum();
    }
    for (Index e = 0; e < size; ++e) {
      const Index offset = words.columns[e] * width;
      const Index next_offset = next.columns[std::min(e, next.size - 1)] * width;
      const Lanes<float> scale = scales[e];
      Lanes<float> total = 0;
      LATENT_ALONG_ROW for (Index j = 0; j < width; j += lane_count) {
        // The arithmetic here hides the wait for the rows that the next step and the next batch need.
        prefetch(word_sums + offset + j);
        prefetch(by_word + next_offset + j);
        const Lanes<float> word = lanes(by_word + offset + j);
        const Lanes<float> own = scale * word * lanes(affinity + j);
        const Lanes<float> g =
            max(word - own, beta) * max(lanes(affinity + j) - own * lanes(inverse_sizes + j), lanes(floor + j));
        lanes(assignments + e * width + j) = g;
        total += g;
      }
      scales[e] = static_cast<float>(words.values[e]) / total.sum();
    }
    for (Index e = 0; e < size; ++e) {
      float* const sums = word_sums + words.columns[e] * width;
      const Lanes<float> scale = scales[e];
      LATENT_ALONG_ROW for (Index j = 0; j < width; j += lane_count) {
        const Lanes<float> g = lanes(assignments + e * width + j);
        lanes(sums + j) += scale * g;
        lanes(document_sums + j) += scale * g;
      }
    }
  }

  const TopicCounts& counts_;
  TopicPriors priors_;
  RowVector<float> floor_;     // alpha / (Nk + V beta)
  RowVector<float> affinity_;  // (Nd + alpha) / (Nk + V beta)
  Matrix<float> assignments_;
};

/// The iteration converges slowly along a few directions, so each update goes on by this share of its step.
inline constexpr float overshoot = 0.7F;

inline Lanes<float> overshot(const float* from, const float* to) {
  return max(lanes(to) + overshoot * (lanes(to) - lanes(from)), 0);
}

/// Moves a row of counts to `target`, and on by the overshoot.
LATENT_KERNEL inline void move_past(const float* target, float* counts, Index width) {
  for (Index j = 0; j < width; j += lane_count) lanes(counts + j) = overshot(counts + j, target + j);
}

/// Reassigns every token once. Updates `by_document`, and returns the words' new counts (V x padded k).
template <SparseRowSource Source>
Matrix<float> collapsed_pass(const Workers& workers, const Source& corpus, const Vector<float>& lengths,
                             const TopicPriors& priors, TopicCounts& counts) {
  const Index width = counts.by_word.cols();
  Matrix<float> word_sums;
  corpus.for_each_chunk([&](const typename Source::Chunk& chunk, Index first) {
    Matrix<float> chunk_sums = zeros<float>(workers, corpus.cols(), width);
    Matrix<float> unfinished(chunk.rows(), width);  // the sums of documents that span several tiles
    for_each_tile(workers, chunk, [&](const Tile& tile) {
      TokenAssigner assigner(counts, priors);
      RowVector<float> whole(width);
      auto upcoming = chunk.row(tile.rows.begin).within(tile.columns);
      for (Index i = tile.rows.begin; i < tile.rows.end; ++i) {
        const auto words = std::exchange(upcoming, chunk.row(std::min(i + 1, chunk.rows() - 1)).within(tile.columns));
        float* const fresh = tile.opens_rows && tile.closes_rows ? whole.data() : row_of(unfinished, i);
        if (tile.opens_rows) std::fill_n(fresh, width, 0.0F);
        assigner.start_document(first + i, lengths[first + i]);
        assigner.reassign(words, upcoming, fresh, chunk_sums);
        if (tile.closes_rows) move_past(fresh, row_of(counts.by_document, first + i), width);
      }
    });
    accumulate(workers, std::move(chunk_sums), word_sums);
  });
  if (word_sums.size() == 0) word_sums.setZero(corpus.cols(), width);
  team_of(corpus).sum(word_sums);
  return word_sums;
}

}  // namespace latent::detail

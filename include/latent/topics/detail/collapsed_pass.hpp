#pragma once

#include <algorithm>
#include <array>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/reductions.hpp>
#include <latent/topics/detail/corpus.hpp>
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

  template <class Isa>
  LATENT_INLINE void start_document(Index document, double length) {
    const Index width = floor_.size();
    const float* const tokens = row_of(counts_.by_document, document);
    for (Index j = 0; j < width; j += lane_count) {
      prefetch(tokens, 2 * width + j);
      lanes<Isa>(&affinity_[j]) =
          (lanes<Isa>(tokens + j) + static_cast<float>(priors_.alpha)) * lanes<Isa>(&counts_.inverse_sizes[j]);
    }
    const Index last = counts_.k - 1;
    floor_[last] = static_cast<float>(priors_.alpha + priors_.background * length) * counts_.inverse_sizes[last];
    affinity_[last] = floor_[last] + tokens[last] * counts_.inverse_sizes[last];
  }

  /// Adds the new assignments of some of the document's words to the document's sums and to those words' sums.
  /// `upcoming` is only fetched into the cache.
  template <class Isa, Real S>
  LATENT_INLINE void reassign(Entries<S, int> words, Entries<S, int> upcoming, float* document_sums,
                              Matrix<float>& word_sums) {
    for (Index first = 0; first < words.size; first += batch) {
      const Entries<S, int> rest = words.from(first);
      const Entries<S, int> next = rest.size > batch ? rest.from(batch) : upcoming;
      reassign_at_width<Isa, lane_count>(rest, next.size > 0 ? next : rest, document_sums, word_sums.data());
    }
  }

 private:
  static constexpr Index batch = 32;
  static constexpr Index any_width = 0;

  /// A document has four rows of its own. Each width at which they fit in half of the registers has its own kernel.
  template <class Isa, Index Width, Real S>
  LATENT_INLINE void reassign_at_width(Entries<S, int> words, Entries<S, int> next, float* document_sums,
                                       float* word_sums) {
    constexpr bool fits = 4 * Width <= Isa::registers / 2 * register_size<Isa, float>;
    if constexpr (fits) {
      if (floor_.size() > Width)
        return reassign_at_width<Isa, Width + lane_count>(words, next, document_sums, word_sums);
    }
    Isa::run([&]<class>() {
      reassign_batch<Isa, fits ? Width : any_width>(words, next, affinity_.data(), floor_.data(),
                                                    counts_.inverse_sizes.data(), assignments_.data(), document_sums,
                                                    word_sums);
    });
  }

  /// Each step ends in a horizontal sum and a division. Taking a batch through one step at a time overlaps them. Given
  /// a fixed width and rows that cannot overlap, the compiler keeps the document's own rows in registers.
  template <class Isa, Index Width, Real S>
  LATENT_INLINE void reassign_batch(Entries<S, int> words, Entries<S, int> next, const float* __restrict affinity,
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
      Lanes<Isa, float> total = 0;
      LATENT_ALONG_ROW for (Index j = 0; j < width; j += lane_count) total +=
          lanes<Isa>(word + j) * lanes<Isa>(affinity + j);
      scales[e] = one_token(static_cast<float>(words.values[e])) / total.sum();
    }
    for (Index e = 0; e < size; ++e) {
      const Index offset = words.columns[e] * width;
      const Index next_offset = next.columns[std::min(e, next.size - 1)] * width;
      const Lanes<Isa, float> scale = scales[e];
      Lanes<Isa, float> total = 0;
      LATENT_ALONG_ROW for (Index j = 0; j < width; j += lane_count) {
        // The arithmetic here hides the wait for the rows that the next step and the next batch need.
        prefetch(word_sums + offset + j);
        prefetch(by_word + next_offset + j);
        const Lanes<Isa, float> word = lanes<Isa>(by_word + offset + j);
        const Lanes<Isa, float> own = scale * word * lanes<Isa>(affinity + j);
        const Lanes<Isa, float> g =
            larger(word - own, beta) *
            larger(lanes<Isa>(affinity + j) - own * lanes<Isa>(inverse_sizes + j), lanes<Isa>(floor + j));
        lanes<Isa>(assignments + e * width + j) = g;
        total += g;
      }
      scales[e] = static_cast<float>(words.values[e]) / total.sum();
    }
    for (Index e = 0; e < size; ++e) {
      float* const sums = word_sums + words.columns[e] * width;
      const Lanes<Isa, float> scale = scales[e];
      LATENT_ALONG_ROW for (Index j = 0; j < width; j += lane_count) {
        const Lanes<Isa, float> g = lanes<Isa>(assignments + e * width + j);
        lanes<Isa>(sums + j) += scale * g;
        lanes<Isa>(document_sums + j) += scale * g;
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

template <class Isa>
LATENT_INLINE inline Lanes<Isa, float> overshot(const float* from, const float* to) {
  return larger(lanes<Isa>(to) + overshoot * (lanes<Isa>(to) - lanes<Isa>(from)), 0);
}

/// Moves a row of counts to `target`, and on by the overshoot.
template <class Isa>
LATENT_INLINE inline void move_past(const float* target, float* counts, Index width) {
  for (Index j = 0; j < width; j += lane_count) lanes<Isa>(counts + j) = overshot<Isa>(counts + j, target + j);
}

/// Reassigns every token once. Updates `by_document`, and returns the words' new counts (V x padded k).
template <Real S>
Matrix<float> collapsed_pass(const Workers& workers, const SparseSource<S>& corpus, const Vector<float>& lengths,
                             const TopicPriors& priors, TopicCounts& counts) {
  const Index width = counts.by_word.cols();
  Matrix<float> word_sums;
  corpus.for_each_chunk([&](const SparseView<S>& chunk, Index first) {
    Matrix<float> chunk_sums = zeros<float>(workers, corpus.cols(), width);
    Matrix<float> unfinished(chunk.rows(), width);  // the sums of documents that span several tiles
    for_each_tile(workers, chunk, [&](const Tile& tile) {
      TokenAssigner assigner(counts, priors);
      RowVector<float> whole(width);
      auto upcoming = chunk.row(tile.rows.begin).within(tile.columns);
      at_widest([&]<class Isa>() {
        for (Index i = tile.rows.begin; i < tile.rows.end; ++i) {
          const auto words = std::exchange(upcoming, chunk.row(std::min(i + 1, chunk.rows() - 1)).within(tile.columns));
          float* const fresh = tile.opens_rows && tile.closes_rows ? whole.data() : row_of(unfinished, i);
          if (tile.opens_rows) std::fill_n(fresh, width, 0.0F);
          assigner.start_document<Isa>(first + i, lengths[first + i]);
          assigner.reassign<Isa>(words, upcoming, fresh, chunk_sums);
          if (tile.closes_rows) move_past<Isa>(fresh, row_of(counts.by_document, first + i), width);
        }
      });
    });
    accumulate(workers, std::move(chunk_sums), word_sums);
  });
  if (word_sums.size() == 0) word_sums.setZero(corpus.cols(), width);
  team_of(corpus).sum(word_sums);
  return word_sums;
}

}  // namespace latent::detail

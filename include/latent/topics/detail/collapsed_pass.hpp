#pragma once

#include <algorithm>
#include <array>
#include <latent/linalg/detail/aligned_matrix.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/reductions.hpp>
#include <latent/topics/detail/corpus.hpp>
#include <latent/topics/model.hpp>
#include <utility>

namespace latent::detail {

/// A padded row for each word or document.
using TopicRows = AlignedMatrix<float>;

/// The expected numbers of tokens in each topic. Rows are padded from k to a whole number of lanes.
struct TopicCounts {
  Index k = 0;
  TopicRows by_word;               // Nw + beta
  TopicRows by_document;           // Nd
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
        width_(counts.by_word.cols()),
        own_(own_rows, width_),
        assignments_(batch, width_) {
    std::copy_n(counts.inverse_sizes.data(), width_, row_of(own_, inverse_sizes_row));
    set_scaled(static_cast<float>(priors.alpha), counts.inverse_sizes.data(), row_of(own_, floor_row), width_);
  }

  void start_document(Index document, double length) {
    const float* const tokens = row_of(counts_.by_document, document);
    const float* const inverse_sizes = row_of(own_, inverse_sizes_row);
    float* const floor = row_of(own_, floor_row);
    float* const affinity = row_of(own_, affinity_row);
    for (Index j = 0; j < width_; j += lane_count) prefetch(tokens, 2 * width_ + j);
    set_row(
        affinity, width_,
        [alpha = static_cast<float>(priors_.alpha)](const auto& own, const auto& inverse)
            LATENT_INLINE { return (own + alpha) * inverse; },
        tokens, inverse_sizes);
    const Index last = counts_.k - 1;
    floor[last] = static_cast<float>(priors_.alpha + priors_.background * length) * inverse_sizes[last];
    affinity[last] = floor[last] + tokens[last] * inverse_sizes[last];
  }

  /// Adds the new assignments of some of the document's words to the document's sums and to those words' sums.
  /// `upcoming` is only fetched into the cache.
  template <Real S>
  void reassign(Entries<S, int> words, Entries<S, int> upcoming, float* document_sums, TopicRows& word_sums) {
    for (Index first = 0; first < words.size; first += batch) {
      const Entries<S, int> rest = words.from(first);
      const Entries<S, int> next = rest.size > batch ? rest.from(batch) : upcoming;
      reassign_batch(rest, next.size > 0 ? next : rest, document_sums, word_sums.data());
    }
  }

 private:
  static constexpr Index batch = Quotients<Baseline>::capacity;

  enum Row : std::uint8_t {
    inverse_sizes_row,
    floor_row,     // alpha / (Nk + V beta)
    affinity_row,  // (Nd + alpha) / (Nk + V beta)
    own_rows
  };

  /// Two of the three steps end in a sum and a division for each word, which a batch has done together. Within a step,
  /// a panel of each of the document's own rows stays in registers.
  template <Real S>
  void reassign_batch(Entries<S, int> words, Entries<S, int> next, float* document_sums, float* word_sums) {
    at_widest([this, words, next, document_sums, word_sums]<class Isa>() {
      const Index size = std::min(batch, words.size);
      const Index width = width_;
      const float* const by_word = counts_.by_word.data();
      float* const assignments = assignments_.data();
      Quotients<Isa> quotients;
      in_panels<Isa>(width, [&]<class Values>(Index j) LATENT_INLINE {
        const Values affinity = Values::load(&own_(affinity_row, j));
        for (Index e = 0; e < size; ++e)
          quotients.add(e, Values::load(by_word + words.columns[e] * width + j) * affinity, j == 0);
      });
      const float* scales =
          quotients.divide(size, [&](Index e) { return one_token(static_cast<float>(words.values[e])); });
      in_panels<Isa>(width, [&]<class Values>(Index j) LATENT_INLINE {
        const Values beta = static_cast<float>(priors_.beta);
        const Values affinity = Values::load(&own_(affinity_row, j));
        const Values inverse_sizes = Values::load(&own_(inverse_sizes_row, j));
        const Values floor = Values::load(&own_(floor_row, j));
        for (Index e = 0; e < size; ++e) {
          const Index place = words.columns[e] * width + j;
          const Index next_place = next.columns[std::min(e, next.size - 1)] * width + j;
          // The arithmetic here hides the wait for the rows that the next step and the next batch need.
          LATENT_UNROLL for (Index line = 0; line < Values::count; line += lane_count) {
            prefetch(word_sums + place + line);
            prefetch(by_word + next_place + line);
          }
          const Values word = Values::load(by_word + place);
          const Values own = scales[e] * word * affinity;
          const Values g = larger(word - own, beta) * larger(affinity - own * inverse_sizes, floor);
          g.store(assignments + e * width + j);
          quotients.add(e, g, j == 0);
        }
      });
      scales = quotients.divide(size, [&](Index e) { return static_cast<float>(words.values[e]); });
      in_panels<Isa>(width, [&]<class Values>(Index j) LATENT_INLINE {
        Values document = Values::load(document_sums + j);
        for (Index e = 0; e < size; ++e) {
          float* const sums = word_sums + words.columns[e] * width + j;
          const Values g = Values::load(assignments + e * width + j);
          const Values scale = scales[e];
          (Values::load(sums) + scale * g).store(sums);
          document += scale * g;
        }
        document.store(document_sums + j);
      });
    });
  }

  const TopicCounts& counts_;
  TopicPriors priors_;
  Index width_;
  TopicRows own_;
  TopicRows assignments_;
};

/// The iteration converges slowly along a few directions, so each update goes on by this share of its step.
inline constexpr float overshoot = 0.7F;

template <class Values>
LATENT_INLINE inline Values overshot(const Values& from, const Values& to) {
  return larger(to + overshoot * (to - from), 0);
}

/// Moves a row of counts to `target`, and on by the overshoot.
inline void move_past(const float* target, float* counts, Index width) {
  set_row(
      counts, width, [](const auto& from, const auto& to) LATENT_INLINE { return overshot(from, to); }, counts, target);
}

/// Reassigns every token once. Updates `by_document`, and returns the words' new counts (V x padded k).
template <Real S>
TopicRows collapsed_pass(const Workers& workers, const SparseSource<S>& corpus, const Vector<float>& lengths,
                         const TopicPriors& priors, TopicCounts& counts) {
  const Index width = counts.by_word.cols();
  TopicRows word_sums;
  corpus.for_each_chunk([&](const SparseView<S>& chunk, Index first) {
    TopicRows chunk_sums = zeros<TopicRows>(workers, corpus.cols(), width);
    TopicRows unfinished(chunk.rows(), width);  // the sums of documents that span several tiles
    for_each_tile(workers, chunk, [&](const Tile& tile) {
      TokenAssigner assigner(counts, priors);
      TopicRows whole(1, width);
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
  if (word_sums.size() == 0) word_sums = zeros<TopicRows>(workers, corpus.cols(), width);
  team_of(corpus).sum(word_sums);
  return word_sums;
}

}  // namespace latent::detail

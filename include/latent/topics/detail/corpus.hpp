#pragma once

#include <algorithm>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/entrywise.hpp>
#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/tiles.hpp>
#include <utility>

namespace latent::detail {

/// The weight of each pair of tokens in a document of this length, such that each token's pairs add up to 1. Giving
/// each document the same total instead would let the shortest, noisiest ones dominate.
inline double pair_weight(double length) { return length > 1 ? 1 / std::max(length - 1, 1.0) : 0; }

/// What one token adds to a count: 1, or less where counts are fractional weights.
template <Real S>
S one_token(S count) {
  return std::min(count, S{1});
}

/// The totals that every stage needs, from one pass.
struct CorpusSummary {
  Vector<float> lengths;  // of the documents that this source holds
  Vector<double> word_counts;
  Vector<double> word_documents;
  Vector<double> word_pairs;  // weight of the pairs that a word's tokens form with other tokens
  Vector<double> self_pairs;  // weight that they would add by pairing with themselves
  double documents = 0;       // that have a pair
  double tokens = 0;
};

/// Also checks the counts.
template <Real S>
CorpusSummary summarize_corpus(const Workers& workers, const SparseSource<S>& counts) {
  Vector<float> lengths(counts.rows());
  Matrix<double> sums = Matrix<double>::Zero(counts.cols(), 4);
  counts.for_each_chunk([&](const SparseView<S>& chunk, Index first) {
    check_entries(workers, "counts", chunk, Sign::nonnegative, first);
    workers.for_blocks(chunk.rows(), 256, [&](Range rows) {
      for (Index i = rows.begin; i < rows.end; ++i) lengths[first + i] = static_cast<float>(chunk.row(i).sum());
    });
    for_each_tile(workers, chunk, [&](const Tile& tile) {
      for (Index i = tile.rows.begin; i < tile.rows.end; ++i) {
        const double length = lengths[first + i];
        const double weight = pair_weight(length);
        const auto [words, values, size] = chunk.row(i).within(tile.columns);
        for (Index e = 0; e < size; ++e) {
          const double count = values[e];
          const double self = one_token(count);
          double* const own = row_of(sums, words[e]);
          own[0] += count;
          own[1] += count > 0 ? 1 : 0;
          own[2] += weight * count * (length - self);
          own[3] += weight * count * self;
        }
      }
    });
  });
  const double documents = team_of(counts).total(static_cast<double>(count_above(lengths, 1)));
  team_of(counts).sum(sums);

  const auto column = [&](Index j) { return tabulate(sums.rows(), [&](Index w) { return sums(w, j); }); };
  const double tokens = column(0).sum();
  require(tokens > 0, "counts holds no tokens, but the corpus must not be empty");
  require(1 <= tokens && tokens <= 1e15, "counts sums to ", tokens, ", but must hold between 1 and 1e15 tokens");
  return {std::move(lengths), column(0), column(1), column(2), column(3), documents, tokens};
}

}  // namespace latent::detail

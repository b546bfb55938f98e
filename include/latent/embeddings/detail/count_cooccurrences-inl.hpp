#pragma once

#include <algorithm>
#include <latent/core/random.hpp>
#include <latent/embeddings/count_cooccurrences.hpp>
#include <limits>
#include <utility>
#include <vector>

namespace latent::detail {

/// All sentences in a row, with a -1 on either side of each.
inline std::vector<int> thinned_text(const RowLists& sentences, Index words, const CooccurrenceOptions& options) {
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(words);
  for (Index s = 0; s < sentences.rows(); ++s) {
    for (const int word : sentences.row(s)) ++counts[word];
  }
  const Eigen::ArrayXd chances = (options.common_share * counts.sum() / counts.max(1)).sqrt().max(1000 / counts.max(1));
  Random random(options.run.seed);
  std::vector<int> text{-1};
  for (Index s = 0; s < sentences.rows(); ++s) {
    for (const int word : sentences.row(s)) {
      if (chances[word] >= 1 || random.uniform() < chances[word]) text.push_back(word);
    }
    if (text.back() >= 0) text.push_back(-1);
  }
  require(std::ssize(text) < std::numeric_limits<int>::max(),
          "the text has over 2^31 tokens, but must have fewer; add up the counts of its parts");
  return text;
}

/// Adds the tokens around one to its word's weights, and lists those that are new.
inline void add_window(const int* token, Index window, std::vector<Index>& weights, std::vector<int>& seen) {
  for (const Index step : {-1, 1}) {
    for (Index at = step, weight = window; weight > 0 && token[at] >= 0; at += step, --weight) {
      if (weights[token[at]] == 0) seen.push_back(token[at]);
      weights[token[at]] += weight;
    }
  }
}

/// A word's row is made from its own places in the text, so no pair is ever hashed or stored twice.
inline SparseMatrix<float> count_cooccurrences(const Workers& workers, const std::vector<int>& text, Index words,
                                               Index window) {
  RowLists by_place;
  for (const int word : text) {
    if (word >= 0) by_place.add(word);
    by_place.end_row();
  }
  const RowLists places = by_place.transposed(words);
  std::vector<std::vector<std::pair<int, float>>> rows(words);
  // Blocks are interleaved, since the commonest words often come first.
  const Index blocks = std::min<Index>(words, 64);
  workers.for_each(blocks, [&](Index block) {
    std::vector<Index> weights(words);
    std::vector<int> seen;
    for (Index word = block; word < words; word += blocks, seen.clear()) {
      for (const int place : places.row(word)) add_window(&text[place], window, weights, seen);
      std::sort(seen.begin(), seen.end());
      rows[word].reserve(seen.size());
      for (const int other : seen)
        rows[word].emplace_back(other,
                                static_cast<float>(std::exchange(weights[other], 0)) / static_cast<float>(window));
    }
  });

  Index stored = 0;
  for (const auto& row : rows) stored += std::ssize(row);
  require(stored < std::numeric_limits<int>::max(),
          "there are over 2^31 different pairs, but must be fewer; use fewer words");
  SparseMatrix<float> counts(words, words);
  counts.reserve(stored);
  for (Index word = 0; word < words; ++word) {
    counts.startVec(word);
    for (const auto& [other, weight] : std::exchange(rows[word], {})) counts.insertBack(word, other) = weight;
  }
  counts.finalize();
  return counts;
}

}  // namespace latent::detail

namespace latent::detail::erased {

LATENT_LINKED SparseMatrix<float> count_cooccurrences(const RowLists& sentences, Index words,
                                                      const CooccurrenceOptions& options) {
  const Workers workers(options.run);
  check_between("window", options.window, 1, 1000, "the limit");
  require(0 < options.common_share && options.common_share <= 1, "common_share is ", options.common_share,
          ", but must be above 0 and at most 1");
  return detail::count_cooccurrences(workers, thinned_text(sentences, words, options), words, options.window);
}

}  // namespace latent::detail::erased

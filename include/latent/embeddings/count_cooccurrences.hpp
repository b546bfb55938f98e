#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/detail/row_lists.hpp>
#include <latent/core/fields.hpp>
#include <ranges>

namespace latent {

template <class T>
concept Sentences = std::ranges::forward_range<T> && std::ranges::forward_range<std::ranges::range_value_t<T>> &&
                    std::integral<std::ranges::range_value_t<std::ranges::range_value_t<T>>>;

struct CooccurrenceOptions {
  /// Tokens this far apart, or less, are a pair. Its weight falls evenly with the distance, from 1 for neighbours.
  Index window = 5;
  /// A word that has a greater share of the text loses tokens at random, down to 1,000, which widens the others'
  /// windows.
  /// With 1 all stay.
  double common_share = 1e-3;
  Run run = {};
  LATENT_FIELDS(window, common_share, run);
};

namespace detail::erased {

LATENT_LINKED SparseMatrix<float> count_cooccurrences(const RowLists& sentences, Index words,
                                                      const CooccurrenceOptions& options);

}  // namespace detail::erased

/// The weighted counts (words x words, symmetric) of pairs of tokens that are near each other in a sentence. Tokens are
/// numbers below `words`; one that is -1, as for a rare word, is left out. Costs O(tokens x window).
template <Sentences Text>
SparseMatrix<float> count_cooccurrences(const Text& sentences, Index words, const CooccurrenceOptions& options = {}) {
  detail::check_between("words", words, 1, Index{1} << 26, "2^26");

  detail::RowLists lists;
  for (const auto& sentence : sentences) {
    for (const auto token : sentence) {
      const auto word = static_cast<Index>(token);
      if (word < -1 || word >= words)
        reject("sentence ", lists.rows(), " holds ", word, ", but a token must be from -1 to ", words - 1);
      if (word >= 0) lists.add(word);
    }
    lists.end_row();
  }
  return detail::erased::count_cooccurrences(lists, words, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/embeddings/detail/count_cooccurrences-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

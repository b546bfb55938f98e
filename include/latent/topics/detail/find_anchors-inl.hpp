#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/nmf/successive_projection.hpp>
#include <latent/nmf/vertices.hpp>
#include <latent/topics/find_anchors.hpp>
#include <latent/topics/word_embedding.hpp>
#include <vector>

namespace latent {

namespace detail {

inline void check_given_anchors(const std::vector<Index>& anchors, Index k, const Vector<double>& word_counts) {
  check_between("the number of anchors", std::ssize(anchors), 0, k, "k");
  check_distinct("anchors", anchors, word_counts.size());
  for (const Index word : anchors) {
    require(word_counts[word] > 0, "anchors holds word ", word, ", but an anchor must occur in the corpus");
  }
}

/// The given anchors, then the words in enough documents to be placed reliably: a rare anchor ruins its topic.
inline std::vector<Index> anchor_candidates(const WordEmbedding& embedding, Index k, const std::vector<Index>& given) {
  const Vector<double>& documents = embedding.word_documents;
  // A small corpus lowers the bar, until it leaves a choice of a few words for each topic, or at least k words.
  const auto reached_by = [&](Index words) { return documents[top_indices(documents, words).back()]; };
  const double usual = std::clamp(embedding.documents / 50, 2.0, 20.0);
  const double bar = std::min({usual, std::max(reached_by(2 * k), 1.0), reached_by(k)});

  std::vector<Index> candidates = given;
  for (Index word = 0; word < documents.size(); ++word) {
    if (documents[word] >= bar && std::find(given.begin(), given.end(), word) == given.end())
      candidates.push_back(word);
  }
  return candidates;
}

}  // namespace detail

LATENT_LINKED Vertices<double> find_anchors(const WordEmbedding& embedding, Index k, const AnchorOptions& options) {
  const Workers workers(options.run);
  detail::check_between("k", k, 1, embedding.points.cols(), "the embedding's dimension");
  const Index words = embedding.points.rows();
  require(words > 0 && embedding.word_counts.size() == words && embedding.word_documents.size() == words &&
              !std::isnan(embedding.word_counts.sum() + embedding.word_documents.sum()),
          "the embedding must have word_counts and word_documents for each of its points, as embed_words made it");
  detail::check_given_anchors(options.anchors, k, embedding.word_counts);

  const std::vector<Index> candidates = detail::anchor_candidates(embedding, k, options.anchors);
  const Matrix<double> points = detail::tabulate(
      std::ssize(candidates), k, [&](Index i, Index j) -> double { return embedding.points(candidates[i], j); });
  // A word's point is a mean over its documents, whose spread is a fraction of the point's own length.
  constexpr double spread = 0.5;
  const Vector<double> squares = detail::row_dots(points, points);
  const Vector<double> noise = detail::tabulate(points.rows(), [&](Index i) {
    return spread * std::sqrt(std::max(squares[i], 1e-12) / std::max(embedding.word_documents[candidates[i]], 1.0));
  });

  ProjectionOptions projection{.smoothing = 10, .noise = noise};
  for (Index j = 0; j < std::ssize(options.anchors); ++j) projection.known.push_back(j);
  Vertices<double> corners = detail::successive_projection(workers, *detail::any_matrix(points), k, projection);
  for (Index& anchor : corners.anchors) anchor = candidates[anchor];
  corners.report.passes = 0;
  return corners;
}

}  // namespace latent

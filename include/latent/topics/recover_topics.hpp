#pragma once

#include <latent/core/checks.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/simplex_least_squares.hpp>
#include <latent/nmf/vertices.hpp>
#include <latent/topics/embed_words.hpp>
#include <latent/topics/model.hpp>

namespace latent {

/// Stage 3 of `fit_topics`: the topics that belong to the corners from `find_anchors`.
///
/// A word's convex weights on the corners are P(topic | word), and Bayes' rule turns them into P(word | topic) (Arora
/// et al. 2013, RecoverL2). With true anchors the error goes to zero as the corpus grows. Costs one simplex
/// least-squares problem for each word, and no pass over the corpus.
template <Real S = double>
TopicModel<S> recover_topics(const WordEmbedding& embedding, const Vertices<double>& corners, const Run& run = {}) {
  const Workers workers(run);
  const Index k = corners.vertices.rows();
  detail::check_between("the number of corners", k, 1, embedding.points.cols(), "the embedding's dimension");
  detail::require(embedding.report.eigenvalues.size() > k && embedding.word_counts.size() == embedding.points.rows(),
                  "the embedding lacks its eigenvalues or word counts, but must be as embed_words made it");
  detail::check_columns("vertices", corners.vertices.cols(), "its rows", k);
  detail::check_entries(workers, "vertices", corners.vertices, detail::Sign::any);

  const Matrix<double> topic_given_word =
      detail::simplex_least_squares(workers, detail::left_columns(embedding.points, k), corners.vertices);
  TopicModel<S> model{.anchors = corners.anchors, .report = detail::report_for_rank(embedding.report, k)};
  if (k > 1) model.report.absorb(corners.report);
  const auto tokens = [&](Index w, Index j) { return embedding.word_counts[w] * topic_given_word(w, j); };
  detail::set_topics(workers, k, tokens, embedding.word_counts, model);
  return model;
}

}  // namespace latent

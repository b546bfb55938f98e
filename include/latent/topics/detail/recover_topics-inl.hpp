#pragma once

#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/linalg/simplex_least_squares.hpp>
#include <latent/nmf/vertices.hpp>
#include <latent/topics/detail/embed_words.hpp>
#include <latent/topics/detail/model.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/recover_topics.hpp>
#include <latent/topics/word_embedding.hpp>

namespace latent {

template <Real S>
TopicModel<S> recover_topics(const WordEmbedding& embedding, const Vertices<double>& corners, const Run& run) {
  const Workers workers(run);
  const Index k = corners.vertices.rows();
  detail::check_between("the number of corners", k, 1, embedding.points.cols(), "the embedding's dimension");
  require(embedding.report.eigenvalues.size() > k && embedding.word_counts.size() == embedding.points.rows(),
          "the embedding lacks its eigenvalues or word counts, but must be as embed_words made it");
  detail::check_columns("vertices", corners.vertices.cols(), "its rows", k);
  detail::check_entries(workers, "vertices", corners.vertices, detail::Sign::any);

  const Matrix<double> points =
      detail::tabulate(embedding.points.rows(), k, [&](Index w, Index j) -> double { return embedding.points(w, j); });
  const Matrix<double> topic_given_word =
      detail::simplex_least_squares(workers, *detail::any_matrix(points), corners.vertices);
  TopicModel<S> model{.anchors = corners.anchors, .report = detail::report_for_rank(embedding.report, k)};
  if (k > 1) model.report.absorb(corners.report);
  const auto tokens = [&](Index w, Index j) { return embedding.word_counts[w] * topic_given_word(w, j); };
  detail::set_topics(workers, k, tokens, embedding.word_counts, model);
  return model;
}
LATENT_INSTANTIATE(recover_topics);

}  // namespace latent

#pragma once

#include <algorithm>
#include <latent/core/checks.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/embeddings/model.hpp>
#include <utility>
#include <vector>

namespace latent {

struct NearWord {
  Index word = 0;
  double cosine = 0;
};

namespace detail {

/// The words nearest in angle to a signed sum of some words' directions, other than those.
template <Real S>
std::vector<NearWord> nearest_to_sum(const Matrix<S>& vectors, const std::vector<std::pair<Index, S>>& terms,
                                     Index count) {
  check_at_least("count", count, Index{0});
  RowVector<S> target = RowVector<S>::Zero(vectors.cols());
  for (const auto& [word, sign] : terms) {
    check_between("word", word, 0, vectors.rows() - 1, "the last");
    require(vectors.row(word).norm() > 0, "word ", word,
            " has no vector, since it is in no pair more often than by chance");
    target += sign * vectors.row(word).normalized();
  }
  target.normalize();
  constexpr double left_out = -2;
  Vector<double> cosines(vectors.rows());
  for (Index w = 0; w < vectors.rows(); ++w) {
    const S length = vectors.row(w).norm();
    cosines[w] = length > 0 ? vectors.row(w).dot(target) / length : left_out;
  }
  for (const auto& term : terms) cosines[term.first] = left_out;
  std::vector<NearWord> nearest;
  for (const Index w : top_indices(cosines, count)) {
    if (cosines[w] > left_out) nearest.push_back({w, cosines[w]});
  }
  return nearest;
}

}  // namespace detail

/// The nearest first. O(words x dimension).
template <Real S>
std::vector<NearWord> nearest_words(const WordVectors<S>& model, Index word, Index count = 10) {
  return detail::nearest_to_sum(model.vectors, {{word, 1}}, count);
}

/// The likeliest answers to "a is to b as c is to what?": the words nearest to b - a + c (Mikolov, Yih, Zweig 2013).
template <Real S>
std::vector<NearWord> complete_analogy(const WordVectors<S>& model, Index a, Index b, Index c, Index count = 10) {
  return detail::nearest_to_sum(model.vectors, {{a, -1}, {b, 1}, {c, 1}}, count);
}

}  // namespace latent

#pragma once

#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/embeddings/model.hpp>
#include <latent/embeddings/nearest_words.hpp>
#include <utility>
#include <vector>

namespace latent {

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

template <Real S>
std::vector<NearWord> nearest_words(const WordVectors<S>& model, Index word, Index count) {
  return detail::nearest_to_sum(model.vectors, {{word, 1}}, count);
}
LATENT_INSTANTIATE(nearest_words);

template <Real S>
std::vector<NearWord> complete_analogy(const WordVectors<S>& model, Index a, Index b, Index c, Index count) {
  return detail::nearest_to_sum(model.vectors, {{a, -1}, {b, 1}, {c, 1}}, count);
}
LATENT_INSTANTIATE(complete_analogy);

}  // namespace latent

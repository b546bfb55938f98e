#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/embeddings/model.hpp>
#include <vector>

namespace latent {

struct NearWord {
  Index word = 0;
  double cosine = 0;
  LATENT_FIELDS(word, cosine);
};

/// The nearest first. O(words x dimension).
template <Real S>
std::vector<NearWord> nearest_words(const WordVectors<S>& model, Index word, Index count = 10);

/// The likeliest answers to "a is to b as c is to what?": the words nearest to b - a + c (Mikolov, Yih, Zweig 2013).
template <Real S>
std::vector<NearWord> complete_analogy(const WordVectors<S>& model, Index a, Index b, Index c, Index count = 10);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/embeddings/detail/nearest_words-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

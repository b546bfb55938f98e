#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/topics/model.hpp>

namespace latent {

/// Words as points, such that each word is the mixture of the topics' points that P(topic | word) gives.
struct WordEmbedding {
  /// V x k. The first j columns are the embedding for j topics.
  Matrix<float> points = {};
  /// Each word's tokens, and the documents that use it.
  Vector<double> word_counts = {};
  Vector<double> word_documents = {};
  /// The documents of more than one token.
  double documents = 0;
  /// Holds the eigenvalues and the noise floor.
  TopicReport report = {};
  LATENT_FIELDS(points, word_counts, word_documents, documents, report);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

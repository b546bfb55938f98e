#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/fields.hpp>
#include <latent/core/types.hpp>

namespace latent {

struct PlantedTopicsOptions {
  Index documents = 2000;
  Index words = 1000;
  Index topics = 10;
  /// Tokens in each document.
  Index length = 100;
  /// The Dirichlet concentration of a document's proportions, summed over topics.
  double concentration = 1;
  /// Topics 2i and 2i + 1 are partners, and each document leans to one pair by this share of its prior.
  double correlation = 0;
  /// Each topic has this many words of its own, which share `anchor_mass` of its probability.
  Index anchors_per_topic = 1;
  double anchor_mass = 0.03;
  /// A larger corpus with the same seed has the same topics, and begins with the same documents.
  std::int64_t seed = 0;
  LATENT_FIELDS(documents, words, topics, length, concentration, correlation, anchors_per_topic, anchor_mass, seed);
};

template <Real S>
struct PlantedTopics {
  /// documents x words.
  SparseMatrix<S> counts = {};
  /// topics x words. Word w < topics x anchors_per_topic belongs to topic w mod topics alone.
  Matrix<S> topics = {};
  LATENT_FIELDS(counts, topics);
};

/// A corpus drawn from known separable topics. Costs O(topics x words + tokens log words).
template <Real S = double>
PlantedTopics<S> planted_topics(const PlantedTopicsOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/synthetic/detail/planted_topics-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/linkage.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/run.hpp>
#include <latent/nmf/vertices.hpp>
#include <latent/topics/embed_words.hpp>
#include <latent/topics/word_embedding.hpp>
#include <vector>

namespace latent {

struct AnchorOptions {
  /// Words that anchor the first topics, in this order. The rest are searched for.
  std::vector<Index> anchors = {};
  Run run = {};
  LATENT_FIELDS(anchors, run);
};

/// Stage 2 of `fit_topics`: k anchor words, and their topics' points in the embedding's first k dimensions.
///
/// Assumes that each topic has a word that no other topic uses. Such words are the corners of the embedding, and
/// successive projection finds them (Arora et al. 2013). Two heuristics go beyond that proof: only words in 20
/// documents or more (fewer in a small corpus) compete, and a corner is the mean of up to 10 words within sampling
/// noise of it. That noise falls as the corpus grows, so the estimate stays consistent. Costs O(V k^2).
LATENT_LINKED Vertices<double> find_anchors(const WordEmbedding& embedding, Index k, const AnchorOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/find_anchors-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

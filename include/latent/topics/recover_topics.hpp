#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/run.hpp>
#include <latent/nmf/vertices.hpp>
#include <latent/topics/embed_words.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/word_embedding.hpp>

namespace latent {

/// Stage 3 of `fit_topics`: the topics that belong to the corners from `find_anchors`.
///
/// A word's convex weights on the corners are P(topic | word), and Bayes' rule turns them into P(word | topic) (Arora
/// et al. 2013, RecoverL2). With true anchors the error goes to zero as the corpus grows. Costs one simplex
/// least-squares problem for each word, and no pass over the corpus.
template <Real S = double>
TopicModel<S> recover_topics(const WordEmbedding& embedding, const Vertices<double>& corners, const Run& run = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/recover_topics-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

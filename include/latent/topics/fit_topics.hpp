#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/topics/find_anchors.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/polish_topics.hpp>
#include <latent/topics/recover_topics.hpp>
#include <vector>

namespace latent {

struct TopicOptions {
  /// Seeded topics: words that anchor the first topics, in this order. The rest are searched for.
  std::vector<Index> anchors = {};
  /// Without the polish, the result is the anchor-word estimate that the guarantee covers.
  bool polish = true;
  double alpha = TopicPriors{}.alpha;
  double beta = TopicPriors{}.beta;
  /// The prior of a background topic (see `TopicPriors`), if the fit decides on one; below 50 topics it is scaled by
  /// k / 50. 0 rules it out.
  double background = 0.04;
  Index max_iterations = TopicPolishOptions{}.max_iterations;
  double tolerance = TopicPolishOptions{}.tolerance;
  Run run = {};
  LATENT_FIELDS(anchors, polish, alpha, beta, background, max_iterations, tolerance, run);
};

namespace detail::erased {

template <Real S>
TopicModel<S> fit_topics(const SparseSource<S>& counts, Index k, const TopicOptions& options);

}  // namespace detail::erased

/// Finds k topics in a corpus: documents x V counts, sparse or dense, or a sparse row source.
///
/// Runs `embed_words`, `find_anchors`, `recover_topics` and `polish_topics`. If documents mix k topics, in any
/// distribution, and each topic has a word of its own, the first three converge to the true topics as the corpus grows
/// (Arora et al. 2013). The polish is a heuristic that makes the estimate as sharp as a Gibbs sampler's. The status is
/// `assumption_violated` if fewer than k topics stand above the sampling noise.
/// Costs about 30 passes of O(k nonzeros), in O((documents + V) k) memory.
template <SparseData Counts>
TopicModel<ScalarOf<Counts>> fit_topics(const Counts& counts, Index k, const TopicOptions& options = {}) {
  return detail::erased::fit_topics(detail::SparseSource<ScalarOf<Counts>>(counts), k, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/fit_topics-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

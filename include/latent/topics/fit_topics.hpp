#pragma once

#include <algorithm>
#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <latent/topics/embed_words.hpp>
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
};

namespace detail {

inline void check_options(const TopicOptions& options) {
  check_priors({options.alpha, options.beta, options.background});
  check_options(TopicPolishOptions{options.max_iterations, options.tolerance});
}

/// A background costs one of the k topics. It pays where the corpus holds more than k can describe, as real text does:
/// the spectrum then runs on past k, without a gap and above the noise. Where k topics explain it all, or k is small,
/// each is needed.
inline bool wants_background(const TopicReport& report, Index k) {
  const double next = report.eigenvalues[k];
  return k >= 15 && next > 0.8 * report.eigenvalues[k - 1] && next > 1.25 * report.noise_floor;
}

/// Everything after the embedding, which may have more than k dimensions.
template <SparseRowSource Source>
TopicModel<typename Source::Scalar> topics_from_embedding(const Workers& workers, const Source& counts,
                                                          const CorpusSummary& corpus, const WordEmbedding& embedding,
                                                          Index k, const TopicOptions& options) {
  using S = typename Source::Scalar;
  Vertices<double> corners = find_anchors(embedding, k, {options.anchors, workers.run()});
  workers.team().follow(corners.anchors);
  workers.team().follow(corners.vertices);
  TopicModel<S> model = recover_topics<S>(embedding, corners, workers.run());
  model.priors = {options.alpha, options.beta};
  workers.proceed({"anchors", 1, 1}, model.report);
  if (!options.polish || model.report.status == Status::cancelled) return model;

  if (options.background > 0 && std::ssize(options.anchors) < k && wants_background(model.report, k)) {
    // Few topics are broad themselves, and leave a background less to do.
    model.priors.background = options.background * std::min(1.0, static_cast<double>(k) / 50);
    for (Index w = 0; w < counts.cols(); ++w)
      model.topics(k - 1, w) = static_cast<S>(corpus.word_counts[w] / corpus.tokens);
    model.anchors.pop_back();
    model.anchors.push_back(best_unused_row(corpus.word_counts, model.anchors));
  }
  polish_topics(workers, counts, corpus, model, {options.max_iterations, options.tolerance});
  return model;
}

}  // namespace detail

/// Finds k topics in a corpus: documents x V counts, sparse or dense, or a sparse row source.
///
/// Runs `embed_words`, `find_anchors`, `recover_topics` and `polish_topics`. If documents mix k topics, in any
/// distribution, and each topic has a word of its own, the first three converge to the true topics as the corpus grows
/// (Arora et al. 2013). The polish is a heuristic that makes the estimate as sharp as a Gibbs sampler's. The status is
/// `assumption_violated` if fewer than k topics stand above the sampling noise.
/// Costs about 30 passes of O(k nonzeros), in O((documents + V) k) memory.
template <SparseData Counts>
TopicModel<ScalarOf<Counts>> fit_topics(const Counts& counts, Index k, const TopicOptions& options = {}) {
  return detail::with_workers(team_of(counts), options.run, [&](const Workers& workers) {
    const auto& source = sparse_rows_of(counts);
    detail::check_topic_count(source, k);
    detail::check_options(options);
    const detail::CorpusSummary corpus = detail::summarize_corpus(workers, source);
    detail::check_given_anchors(options.anchors, k, corpus.word_counts);
    return detail::topics_from_embedding(workers, source, corpus, detail::embed_words(workers, source, corpus, k), k,
                                         options);
  });
}

}  // namespace latent

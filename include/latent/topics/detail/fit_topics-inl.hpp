#pragma once

#include <algorithm>
#include <latent/nmf/detail/vertices.hpp>
#include <latent/nmf/vertices.hpp>
#include <latent/topics/detail/corpus.hpp>
#include <latent/topics/detail/embed_words.hpp>
#include <latent/topics/detail/find_anchors-inl.hpp>
#include <latent/topics/detail/model.hpp>
#include <latent/topics/detail/polish_topics-inl.hpp>
#include <latent/topics/find_anchors.hpp>
#include <latent/topics/fit_topics.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/polish_topics.hpp>
#include <latent/topics/recover_topics.hpp>
#include <latent/topics/word_embedding.hpp>

namespace latent::detail {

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
template <Real S>
TopicModel<S> topics_from_embedding(const Workers& workers, const SparseSource<S>& counts, const CorpusSummary& corpus,
                                    const WordEmbedding& embedding, Index k, const TopicOptions& options) {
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

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
TopicModel<S> fit_topics(const SparseSource<S>& counts, Index k, const TopicOptions& options) {
  return with_workers(counts.team(), options.run, [&](const Workers& workers) {
    check_topic_count(counts, k);
    check_options(options);
    const CorpusSummary corpus = summarize_corpus(workers, counts);
    check_given_anchors(options.anchors, k, corpus.word_counts);
    return topics_from_embedding(workers, counts, corpus, detail::embed_words(workers, counts, corpus, k), k, options);
  });
}
LATENT_INSTANTIATE(fit_topics);

}  // namespace latent::detail::erased

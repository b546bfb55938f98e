#pragma once

#include <algorithm>
#include <latent/topics/coherence.hpp>
#include <latent/topics/compare_topic_counts.hpp>
#include <latent/topics/detail/corpus.hpp>
#include <latent/topics/detail/embed_words.hpp>
#include <latent/topics/detail/fit_topics-inl.hpp>
#include <latent/topics/detail/polish_topics-inl.hpp>
#include <latent/topics/fit_topics.hpp>
#include <latent/topics/held_out_perplexity.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/word_embedding.hpp>
#include <vector>

namespace latent::detail::erased {

template <Real S>
TopicScores score_topics(const TopicModel<S>& model, const SparseSource<S>& training, const SparseSource<S>& held_out,
                         const Run& run) {
  return {latent::topic_npmi(model, training, 10, run).mean(), topic_diversity(model),
          latent::held_out_perplexity(model, training, held_out, run)};
}
LATENT_INSTANTIATE(score_topics);

template <Real S>
std::vector<ScoredTopicModel<S>> compare_topic_counts(const SparseSource<S>& training, const SparseSource<S>& held_out,
                                                      const std::vector<Index>& ks, const TopicOptions& options) {
  return with_workers(team_of(training, held_out), options.run, [&](const Workers& workers) {
    require(!ks.empty(), "ks is empty, but must hold a number of topics");
    for (const Index k : ks) check_topic_count(training, k);
    check_columns("held_out", held_out.cols(), "training", training.cols());
    check_options(options);

    const CorpusSummary corpus = summarize_corpus(workers, training);
    const WordEmbedding embedding =
        detail::embed_words(workers, training, corpus, *std::max_element(ks.begin(), ks.end()));
    std::vector<ScoredTopicModel<S>> results;
    for (const Index k : ks) {
      auto& [model, scores] = results.emplace_back();
      model = topics_from_embedding(workers, training, corpus, embedding, k, options);
      scores = score_topics(model, training, held_out, workers.run());
      if (model.report.status == Status::cancelled) break;
    }
    return results;
  });
}
LATENT_INSTANTIATE(compare_topic_counts);

}  // namespace latent::detail::erased

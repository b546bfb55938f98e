#pragma once

#include <algorithm>
#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <latent/topics/coherence.hpp>
#include <latent/topics/fit_topics.hpp>
#include <latent/topics/held_out_perplexity.hpp>
#include <vector>

namespace latent {

/// Read these together: a model can buy coherence with perplexity, or by repeating one good topic.
struct TopicScores {
  double npmi = 0;
  double diversity = 0;
  double perplexity = 0;
};

/// Mean `topic_npmi` on the training documents, `topic_diversity` and `held_out_perplexity`.
template <Real S, SparseData Training, SparseData HeldOut>
TopicScores score_topics(const TopicModel<S>& model, const Training& training, const HeldOut& held_out,
                         const Run& run = {}) {
  const auto& source = sparse_rows_of(training);
  return {topic_npmi(model, source, 10, run).mean(), topic_diversity(model),
          held_out_perplexity(model, source, held_out, run)};
}

template <Real S>
struct ScoredTopicModel {
  TopicModel<S> model = {};
  TopicScores scores = {};
};

/// Fits and scores a model for each number of topics in `ks`, in that order, all from one embedding of the words.
/// If it is cancelled, the list ends with the model that was being fitted.
template <SparseData Training, SparseData HeldOut>
std::vector<ScoredTopicModel<ScalarOf<Training>>> compare_topic_counts(const Training& training,
                                                                       const HeldOut& held_out,
                                                                       const std::vector<Index>& ks,
                                                                       const TopicOptions& options = {}) {
  return detail::with_workers(team_of(training, held_out), options.run, [&](const Workers& workers) {
    const auto& source = sparse_rows_of(training);
    const auto& unseen = sparse_rows_of(held_out);
    detail::require(!ks.empty(), "ks is empty, but must hold a number of topics");
    for (const Index k : ks) detail::check_topic_count(source, k);
    detail::check_columns("held_out", unseen.cols(), "training", source.cols());
    detail::check_options(options);

    const detail::CorpusSummary corpus = detail::summarize_corpus(workers, source);
    const WordEmbedding embedding =
        detail::embed_words(workers, source, corpus, *std::max_element(ks.begin(), ks.end()));
    std::vector<ScoredTopicModel<ScalarOf<Training>>> results;
    for (const Index k : ks) {
      auto& [model, scores] = results.emplace_back();
      model = detail::topics_from_embedding(workers, source, corpus, embedding, k, options);
      scores = score_topics(model, source, unseen, workers.run());
      if (model.report.status == Status::cancelled) break;
    }
    return results;
  });
}

}  // namespace latent

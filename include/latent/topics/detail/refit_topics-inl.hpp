#pragma once

#include <latent/nmf/detail/vertices.hpp>
#include <latent/topics/detail/corpus.hpp>
#include <latent/topics/detail/model.hpp>
#include <latent/topics/detail/polish_topics-inl.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/polish_topics.hpp>
#include <latent/topics/refit_topics.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace latent::detail {

inline std::unordered_map<std::string_view, Index> number_words(const std::vector<std::string>& vocabulary) {
  std::unordered_map<std::string_view, Index> numbers;
  for (const std::string& word : vocabulary) {
    require(numbers.emplace(word, std::ssize(numbers)).second, "the vocabulary holds \"", word,
            "\" twice, but words are matched by name and must not repeat");
  }
  return numbers;
}

/// Each old word's number in the new vocabulary, or -1 if it is gone.
inline std::vector<Index> match_words(const std::vector<std::string>& old_words,
                                      const std::vector<std::string>& new_words) {
  number_words(old_words);
  const std::unordered_map<std::string_view, Index> numbers = number_words(new_words);
  std::vector<Index> places;
  places.reserve(old_words.size());
  for (const std::string& word : old_words) {
    const auto match = numbers.find(word);
    places.push_back(match == numbers.end() ? -1 : match->second);
  }
  return places;
}

/// Gives each topic whose anchor is gone (-1) its likeliest word that anchors no other.
template <Real S>
void replace_lost_anchors(TopicModel<S>& model) {
  for (Index j = 0; j < std::ssize(model.anchors); ++j) {
    if (model.anchors[j] >= 0) continue;
    std::vector<Index> taken = model.anchors;
    std::erase(taken, -1);
    model.anchors[j] = best_unused_row(model.topics.row(j).template cast<double>(), taken);
  }
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
TopicModel<S> refit_topics(const TopicModel<S>& previous, const SparseSource<S>& counts,
                           std::vector<std::string> vocabulary, const TopicPolishOptions& options) {
  return with_workers(counts.team(), options.run, [&](const Workers& workers) {
    const Index k = previous.topics.rows();
    check_options(options);
    check_model(workers, previous);
    require(!previous.vocabulary.empty(), "the previous model has no vocabulary, but needs one to match words by");
    check_columns("counts", counts.cols(), "the vocabulary", std::ssize(vocabulary));
    check_between("the number of topics", k, 1, counts.cols(), "the vocabulary's size");
    const std::vector<Index> places = match_words(previous.vocabulary, vocabulary);
    const CorpusSummary corpus = summarize_corpus(workers, counts);

    TopicModel<S> model{.topics = Matrix<S>::Zero(k, counts.cols()),
                        .priors = previous.priors,
                        .vocabulary = std::move(vocabulary),
                        .report = {{.passes = 1}}};
    for (Index word = 0; word < std::ssize(places); ++word) {
      const Index place = places[word];
      if (place >= 0 && corpus.word_counts[place] > 0) model.topics.col(place) = previous.topics.col(word);
    }
    for (const Index anchor : previous.anchors) model.anchors.push_back(places[anchor]);
    for (Index j = 0; j < k; ++j) {
      if (model.topics.row(j).sum() >= 0.1 * previous.topics.row(j).sum()) continue;
      model.report
          .flag(FindingCode::misfit, "the words of topic ", j,
                " (counting from 0) are gone, so it has changed its meaning")
          .components.push_back(j);
    }
    detail::polish_topics(workers, counts, corpus, model, options);
    replace_lost_anchors(model);
    return model;
  });
}
LATENT_INSTANTIATE(refit_topics);

}  // namespace latent::detail::erased

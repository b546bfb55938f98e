#pragma once

#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <latent/nmf/vertices.hpp>
#include <latent/topics/polish_topics.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace latent {
namespace detail {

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

}  // namespace detail

/// A warm start across a change of vocabulary: fits a new corpus (documents x `vocabulary.size()` counts) starting from
/// `previous`, so that topic j stays topic j.
///
/// Words are matched by name with `previous.vocabulary`. Those that are gone are dropped, and new ones start in all
/// topics alike. It then runs `polish_topics`, which is local: a wholly new theme joins the nearest old topic. The
/// status is `assumption_violated` if a topic had nine tenths of its probability on words that the corpus does not use.
template <Real S, SparseData Counts>
TopicModel<S> refit_topics(const TopicModel<S>& previous, const Counts& counts, std::vector<std::string> vocabulary,
                           const TopicPolishOptions& options = {}) {
  return detail::with_workers(team_of(counts), options.run, [&](const Workers& workers) {
    const auto& source = sparse_rows_of(counts);
    const Index k = previous.topics.rows();
    detail::check_options(options);
    detail::check_model(workers, previous);
    detail::require(!previous.vocabulary.empty(),
                    "the previous model has no vocabulary, but needs one to match words by");
    detail::check_columns("counts", source.cols(), "the vocabulary", std::ssize(vocabulary));
    detail::check_between("the number of topics", k, 1, source.cols(), "the vocabulary's size");
    const std::vector<Index> places = detail::match_words(previous.vocabulary, vocabulary);
    const detail::CorpusSummary corpus = detail::summarize_corpus(workers, source);

    TopicModel<S> model{.topics = Matrix<S>::Zero(k, source.cols()),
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
      model.report.flag(
          Status::assumption_violated,
          detail::concat("the words of topic ", j, " (counting from 0) are gone, so it has changed its meaning"));
    }
    detail::polish_topics(workers, source, corpus, model, options);
    detail::replace_lost_anchors(model);
    return model;
  });
}

}  // namespace latent

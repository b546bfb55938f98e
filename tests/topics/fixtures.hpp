#pragma once

#include <latent/core/detail/checks.hpp>
#include <latent/metrics.hpp>
#include <latent/synthetic/planted_topics.hpp>
#include <latent/topics.hpp>

#include "support/testing.hpp"

namespace latent {

/// Five topics that are easy to find, in a corpus small enough for an unoptimised build.
inline PlantedTopics<double> small_corpus(Index documents = 400, std::int64_t seed = 0) {
  return planted_topics({.documents = documents,
                         .words = 120,
                         .topics = 5,
                         .length = 60,
                         .concentration = 0.5,
                         .anchors_per_topic = 10,
                         .anchor_mass = 0.6,
                         .seed = seed});
}

inline double topic_error(const Matrix<double>& truth, const Matrix<double>& found) {
  return match_rows(truth, found, Distance::total_variation).distances.maxCoeff();
}

template <Real S>
void check_sound(const TopicModel<S>& model, Index k, Index words) {
  REQUIRE(model.topics.rows() == k);
  REQUIRE(model.topics.cols() == words);
  CHECK(model.topics.minCoeff() >= 0);
  CHECK(max_difference(model.topics.rowwise().sum(), Vector<double>::Ones(k)) < 1e-5);
  CHECK(std::abs(model.weights.sum() - 1) < 1e-5);
  CHECK(std::ssize(model.anchors) == k);
  CHECK_NOTHROW(detail::check_distinct("anchors", model.anchors, words));
  CHECK(std::isfinite(model.report.residual));
}

inline std::vector<std::string> numbered_words(Index count) {
  std::vector<std::string> words;
  words.reserve(count);
  for (Index w = 0; w < count; ++w) words.push_back("wörd " + std::to_string(w));
  return words;
}

}  // namespace latent

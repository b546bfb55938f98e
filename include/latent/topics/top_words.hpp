#pragma once

#include <cstdint>
#include <latent/core/checks.hpp>
#include <latent/core/entrywise.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/gemm.hpp>
#include <latent/topics/model.hpp>
#include <vector>

namespace latent {

enum class Ranking : std::uint8_t {
  /// P(word | topic).
  probability,
  /// P(word | topic) / sqrt(P(word)), which demotes words that all topics use: Sievert and Shirley's relevance (2014)
  /// at lambda = 1/2.
  distinctiveness,
};

/// For each topic, the numbers of its `count` best words (or all V, if fewer), best first.
template <Real S>
std::vector<std::vector<Index>> top_words(const TopicModel<S>& model, Index count = 10,
                                          Ranking ranking = Ranking::probability) {
  const Workers workers({.threads = 1});
  detail::check_model(workers, model);
  detail::check_at_least("count", count, Index{1});

  RowVector<double> boosts = RowVector<double>::Ones(model.topics.cols());
  if (ranking == Ranking::distinctiveness) {
    const Vector<S> weights = model.weights.size() > 0 ? model.weights : Vector<S>::Ones(model.topics.rows());
    const RowVector<double> overall = detail::multiply(weights.transpose(), model.topics).template cast<double>();
    boosts = detail::entrywise(overall, [](double share) { return share > 0 ? detail::inverse_root(share) : 0; });
  }
  std::vector<std::vector<Index>> words;
  for (const auto& topic : model.topics.rowwise()) {
    words.push_back(detail::top_indices(topic.template cast<double>().cwiseProduct(boosts), count));
  }
  return words;
}

}  // namespace latent

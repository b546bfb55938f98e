#pragma once

#include <latent/core/detail/linkage.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/topics/detail/model.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/top_words.hpp>
#include <vector>

namespace latent {

template <Real S>
std::vector<std::vector<Index>> top_words(const TopicModel<S>& model, Index count, Ranking ranking) {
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
    words.push_back(top_indices(topic.template cast<double>().cwiseProduct(boosts), count));
  }
  return words;
}
LATENT_INSTANTIATE(top_words);

}  // namespace latent

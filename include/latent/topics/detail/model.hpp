#pragma once

#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/entrywise.hpp>
#include <latent/topics/model.hpp>
#include <string_view>

namespace latent::detail {

/// The bounds keep products of priors inside float's range.
inline void check_priors(const TopicPriors& priors) {
  const auto check = [](std::string_view name, double value, double low) {
    require(low <= value && value <= 1e6, name, " is ", value, ", but must be between ", low, " and 1e6");
  };
  check("alpha", priors.alpha, 1e-6);
  check("beta", priors.beta, 1e-6);
  check("background", priors.background, 0);
}

/// Everything about a model that can be checked without reading all of it.
template <Real S>
void check_shapes(const TopicModel<S>& model) {
  check_not_empty("topics", model.topics);
  check_priors(model.priors);
  const auto check = [](std::string_view name, Index size, Index expected) {
    require(size == 0 || size == expected, name, " has ", size, " entries, but must have ", expected, " or none");
  };
  check("anchors", std::ssize(model.anchors), model.topics.rows());
  check("weights", model.weights.size(), model.topics.rows());
  check("vocabulary", std::ssize(model.vocabulary), model.topics.cols());
}

template <DenseInput M>
void check_topics(const Workers& workers, const M& topics) {
  check_not_empty("topics", topics);
  check_entries(workers, "topics", topics, Sign::nonnegative);
  for (Index j = 0; j < topics.rows(); ++j) {
    require(topics.row(j).sum() > 0, "topic ", j, " is all zero, but must give some word a positive weight");
  }
}

template <Real S>
void check_model(const Workers& workers, const TopicModel<S>& model) {
  check_shapes(model);
  check_topics(workers, model.topics);
  check_entries(workers, "weights", model.weights, Sign::nonnegative);
  check_distinct("anchors", model.anchors, model.topics.cols());
}

/// Sets the topics and their weights from tokens(w, j), the number of tokens of word w that topic j holds.
/// A topic that holds none becomes the corpus's own word distribution.
template <Real S, std::invocable<Index, Index> Tokens>
void set_topics(const Workers& workers, Index k, const Tokens& tokens, const Vector<double>& word_counts,
                TopicModel<S>& model) {
  const Vector<double> sizes = workers.sum_blocks(word_counts.size(), 256, [&](Range words) {
    Vector<double> sum = Vector<double>::Zero(k);
    for (Index w = words.begin; w < words.end; ++w) {
      for (Index j = 0; j < k; ++j) sum[j] += tokens(w, j);
    }
    return sum;
  });
  const double all_words = word_counts.sum();
  model.topics.resize(k, word_counts.size());
  workers.for_blocks(word_counts.size(), 64, [&](Range words) {
    for (Index j = 0; j < k; ++j) {
      const double scale = inverse_or_zero(sizes[j]);
      for (Index w = words.begin; w < words.end; ++w) {
        model.topics(j, w) = static_cast<S>(scale > 0 ? scale * tokens(w, j) : word_counts[w] / all_words);
      }
    }
  });
  model.weights = tabulate(k, [&, total = sizes.sum()](Index j) { return static_cast<S>(sizes[j] / total); });
}

}  // namespace latent::detail

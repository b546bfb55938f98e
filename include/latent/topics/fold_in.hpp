#pragma once

#include <algorithm>
#include <latent/core/checks.hpp>
#include <latent/core/types.hpp>
#include <latent/linalg/lanes.hpp>
#include <latent/topics/model.hpp>
#include <vector>

namespace latent::detail {

/// Shares one document's tokens among fixed topics, by EM. It touches only the document's own words, and one object
/// serves many documents.
class FoldIn {
 public:
  FoldIn(Index k, const TopicPriors& priors)
      : k_(k), priors_(priors), prior_(zeros(k)), mixture_(zeros(k)), gain_(zeros(k)), tokens_(zeros(k)) {}

  /// Starts on a new document.
  void clear() {
    counts_.clear();
    likelihoods_.clear();
    length_ = 0;
  }

  /// Adds a word, given its probability in each topic. One that no topic knows says nothing, and is skipped.
  template <DenseInput Probabilities>
  void add(double count, const Probabilities& in_topics) {
    const auto total = in_topics.sum();
    if (count == 0 || total == 0) return;
    counts_.push_back(static_cast<float>(count));
    length_ += count;
    likelihoods_.resize(counts_.size() * prior_.size());
    // Only ratios between topics matter, and these cannot all underflow.
    RowVector<float>::Map(word(std::ssize(counts_) - 1), k_) = (in_topics / total).template cast<float>();
  }

  /// Iterates until a sweep moves no more than `tolerance` of the tokens. Returns each topic's tokens, zero-padded.
  LATENT_KERNEL const RowVector<float>& solve(Index max_sweeps, double tolerance) {
    const Index width = prior_.size();
    prior_.head(k_).setConstant(static_cast<float>(priors_.alpha));
    prior_[k_ - 1] += static_cast<float>(priors_.background * length_);
    tokens_.head(k_).setConstant(static_cast<float>(length_ / static_cast<double>(k_)));
    shares_.resize(counts_.size());
    for (Index sweep = 0; sweep < max_sweeps && !counts_.empty(); ++sweep) {
      mixture_ = tokens_ + prior_;
      for (Index e = 0; e < std::ssize(counts_); ++e)
        shares_[e] = counts_[e] / padded_products(word(e), mixture_.data(), width).sum();
      for (Index j = 0; j < width; j += lane_count) {
        Lanes<float> sum = shares_[0] * lanes(word(0) + j);
        for (Index e = 1; e < std::ssize(counts_); ++e) sum += shares_[e] * lanes(word(e) + j);
        lanes(&gain_[j]) = sum;
      }
      const double moved = (mixture_.cwiseProduct(gain_) - tokens_).lpNorm<1>() / 2;
      tokens_ = mixture_.cwiseProduct(gain_);
      if (moved <= tolerance * length_) break;
    }
    return tokens_;
  }

  /// The solution with its prior, summing to 1.
  [[nodiscard]] RowVector<double> proportions() const {
    const RowVector<double> mass = (tokens_ + prior_).head(k_).cast<double>();
    return mass / mass.sum();
  }

 private:
  static RowVector<float> zeros(Index k) { return RowVector<float>::Zero(padded(k)); }
  float* word(Index e) { return likelihoods_.data() + e * prior_.size(); }

  Index k_;
  TopicPriors priors_;
  double length_ = 0;
  std::vector<float> counts_;
  std::vector<float> likelihoods_;  // a padded row for each word
  std::vector<float> shares_;
  RowVector<float> prior_;
  RowVector<float> mixture_;
  RowVector<float> gain_;
  RowVector<float> tokens_;
};

}  // namespace latent::detail

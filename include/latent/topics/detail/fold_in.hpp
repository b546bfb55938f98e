#pragma once

#include <algorithm>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/reductions.hpp>
#include <latent/topics/model.hpp>
#include <numeric>
#include <vector>

namespace latent::detail {

/// Shares one document's tokens among fixed topics, by EM. It touches only the document's own words, and one object
/// serves many documents.
class FoldIn {
 public:
  FoldIn(Index k, const TopicPriors& priors)
      : k_(k), priors_(priors), prior_(zeros(k)), mixture_(zeros(k)), tokens_(zeros(k)) {}

  /// Starts on a new document.
  void clear() {
    counts_.clear();
    words_.clear();
    length_ = 0;
  }

  /// Adds a word, given its probability in each topic. One that no topic knows says nothing, and is skipped.
  template <Real S>
  void add(double count, const S* in_topics) {
    const S total = std::accumulate(in_topics, in_topics + k_, S{0});
    if (count == 0 || total == 0) return;
    while (copies_.size() <= words_.size()) copies_.push_back(zeros(k_));
    float* const copy = copies_[words_.size()].data();
    // Only ratios between topics matter, and these cannot all underflow.
    for (Index j = 0; j < k_; ++j) copy[j] = static_cast<float>(in_topics[j] / total);
    add_padded(count, copy);
  }

  /// The same for a padded row of positive numbers, which is read in place.
  void add_padded(double count, const float* in_topics) {
    if (count == 0) return;
    for (Index j = 0; j < prior_.size(); j += lane_count) prefetch(in_topics, j);
    counts_.push_back(static_cast<float>(count));
    words_.push_back(in_topics);
    length_ += count;
  }

  /// Iterates until a sweep moves no more than `tolerance` of the tokens. Returns each topic's tokens, zero-padded.
  const RowVector<float>& solve(Index max_sweeps, double tolerance) {
    std::fill_n(prior_.data(), k_, static_cast<float>(priors_.alpha));
    prior_[k_ - 1] += static_cast<float>(priors_.background * length_);
    std::fill_n(tokens_.data(), k_, static_cast<float>(length_ / static_cast<double>(k_)));
    shares_.resize(counts_.size());
    for (Index sweeps = 0; sweeps < max_sweeps && !counts_.empty(); ++sweeps) {
      if (sweep() <= tolerance * length_) break;
    }
    return tokens_;
  }

  /// The solution with its prior, summing to 1.
  [[nodiscard]] RowVector<double> proportions() const {
    const Vector<double> mass = tabulate(k_, [&](Index j) -> double { return tokens_[j] + prior_[j]; });
    return entrywise(mass, [total = mass.sum()](double own) { return own / total; });
  }

 private:
  static RowVector<float> zeros(Index k) { return RowVector<float>::Zero(padded(k)); }

  /// Returns the tokens that moved.
  double sweep() {
    return at_widest([&]<class Isa>() {
      const Index width = prior_.size();
      const Index size = std::ssize(counts_);
      for (Index j = 0; j < width; j += lane_count)
        lanes<Isa>(&mixture_[j]) = lanes<Isa>(&tokens_[j]) + lanes<Isa>(&prior_[j]);
      Quotients<Isa> quotients;
      for (Index first = 0; first < size; first += quotients.capacity) {
        const Index count = std::min(quotients.capacity, size - first);
        for (Index e = 0; e < count; ++e)
          quotients.add(e, padded_products<Isa>(words_[first + e], mixture_.data(), width));
        std::copy_n(quotients.divide(count, [&](Index e) { return counts_[first + e]; }), count, &shares_[first]);
      }
      Lanes<Isa, float> moved = 0;
      for (Index j = 0; j < width; j += lane_count) {
        // Two sums, since each addition waits for the last.
        Lanes<Isa, float> even = 0;
        Lanes<Isa, float> odd = size % 2 == 1 ? shares_[size - 1] * lanes<Isa>(words_[size - 1] + j) : 0;
        for (Index e = 0; e + 1 < size; e += 2) {
          even += shares_[e] * lanes<Isa>(words_[e] + j);
          odd += shares_[e + 1] * lanes<Isa>(words_[e + 1] + j);
        }
        const Lanes<Isa, float> tokens = lanes<Isa>(&mixture_[j]) * (even + odd);
        moved += abs(tokens - lanes<Isa>(&tokens_[j]));
        lanes<Isa>(&tokens_[j]) = tokens;
      }
      return moved.sum() / 2;
    });
  }

  Index k_;
  TopicPriors priors_;
  double length_ = 0;
  std::vector<float> counts_;
  std::vector<const float*> words_;  // a padded row for each
  std::vector<RowVector<float>> copies_;
  std::vector<float> shares_;
  RowVector<float> prior_;
  RowVector<float> mixture_;

  RowVector<float> tokens_;
};

}  // namespace latent::detail

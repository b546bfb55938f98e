#pragma once

#include <algorithm>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/random.hpp>
#include <latent/synthetic/planted_topics.hpp>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace latent {

namespace detail {

/// Topics that share one distribution over ranks (anchors, then Zipf's law), each with its own order of the words.
class RankedTopics {
 public:
  explicit RankedTopics(const PlantedTopicsOptions& options) : words_(options.words) {
    const Index own = options.anchors_per_topic;
    const Index first_shared = options.topics * own;
    const Index shared = options.words - first_shared;
    const Vector<double> zipf = Vector<double>::LinSpaced(shared, 10, static_cast<double>(shared + 9)).cwiseInverse();
    probabilities_.resize(own + shared);
    probabilities_ << Vector<double>::Constant(own, options.anchor_mass / static_cast<double>(own)),
        (1 - options.anchor_mass) / zipf.sum() * zipf;
    std::partial_sum(probabilities_.begin(), probabilities_.end(), std::back_inserter(cumulative_));

    ranked_.resize(options.topics, own + shared);
    for (Index j = 0; j < options.topics; ++j) {
      Random random(options.seed, -1 - j);
      for (Index a = 0; a < own; ++a) ranked_(j, a) = static_cast<int>(j + a * options.topics);
      auto order = ranked_.row(j).tail(shared);
      for (Index i = 0; i < shared; ++i) {
        order[i] = static_cast<int>(first_shared + i);
        std::swap(order[i], order[random.below(i + 1)]);
      }
    }
  }

  [[nodiscard]] Index draw(Index topic, Random& random) const {
    const auto rank = std::lower_bound(cumulative_.begin(), cumulative_.end() - 1, random.uniform());
    return ranked_(topic, rank - cumulative_.begin());
  }

  [[nodiscard]] Matrix<double> matrix() const {
    Matrix<double> topics = Matrix<double>::Zero(ranked_.rows(), words_);
    for (Index j = 0; j < ranked_.rows(); ++j) {
      for (Index rank = 0; rank < ranked_.cols(); ++rank) topics(j, ranked_(j, rank)) = probabilities_[rank];
    }
    return topics;
  }

 private:
  Index words_;
  Vector<double> probabilities_;
  std::vector<double> cumulative_;
  Matrix<int> ranked_;
};

/// Draws a document's tokens' topics from Polya's urn, which integrates the Dirichlet proportions out.
inline void draw_token_topics(const PlantedTopicsOptions& options, Random& random, std::vector<Index>& topics) {
  const Index pair = random.below(options.topics) / 2 * 2;
  for (Index t = 0; t < std::ssize(topics); ++t) {
    if (random.uniform() * (static_cast<double>(t) + options.concentration) > options.concentration) {
      topics[t] = topics[random.below(t)];
    } else if (random.uniform() < options.correlation) {
      topics[t] = std::min(pair + random.below(2), options.topics - 1);
    } else {
      topics[t] = random.below(options.topics);
    }
  }
}

}  // namespace detail

template <Real S>
PlantedTopics<S> planted_topics(const PlantedTopicsOptions& options) {
  constexpr Index most = std::numeric_limits<int>::max();
  detail::check_at_least("length", options.length, Index{1});
  detail::check_between("documents", options.documents, 1, most / options.length, "2^31 tokens");
  detail::check_between("words", options.words, 2, most, "2^31");
  detail::check_at_least("anchors_per_topic", options.anchors_per_topic, Index{1});
  detail::check_between("topics", options.topics, 1, (options.words - 1) / options.anchors_per_topic,
                        "what leaves a word to share");
  detail::check_at_least("concentration", options.concentration, 1e-9);
  detail::check_share("correlation", options.correlation);
  detail::check_share("anchor_mass", options.anchor_mass);

  const detail::RankedTopics topics(options);
  PlantedTopics<S> planted{.topics = topics.matrix().cast<S>()};
  planted.counts.resize(options.documents, options.words);
  planted.counts.reserve(options.documents * std::min(options.length, options.words));
  std::vector<Index> tokens(options.length);
  for (Index i = 0; i < options.documents; ++i) {
    Random random(options.seed, i);
    detail::draw_token_topics(options, random, tokens);
    for (Index& token : tokens) token = topics.draw(token, random);
    std::sort(tokens.begin(), tokens.end());
    planted.counts.startVec(i);
    for (auto run = tokens.begin(); run != tokens.end();) {
      const auto end = std::upper_bound(run, tokens.end(), *run);
      planted.counts.insertBack(i, *run) = static_cast<S>(end - run);
      run = end;
    }
  }
  planted.counts.finalize();
  return planted;
}
LATENT_INSTANTIATE(planted_topics);

}  // namespace latent

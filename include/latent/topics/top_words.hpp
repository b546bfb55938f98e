#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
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
                                          Ranking ranking = Ranking::probability);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/top_words-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once

#include <algorithm>
#include <latent/core/report.hpp>
#include <latent/core/types.hpp>

namespace latent {

/// `residual` is the weighted root mean square of log count - |v + w|^2 - offset, over the pairs that occur.
struct WordVectorReport : Report {
  /// Of the matrix of pointwise mutual information.
  Vector<double> eigenvalues = {};
};

template <Real S>
struct WordVectors {
  /// words x dimension. A word that occurs in no pair is 0.
  Matrix<S> vectors = {};
  /// The count of a pair is about exp(|v + w|^2 + offset).
  double offset = 0;
  WordVectorReport report = {};
};

namespace detail {

inline constexpr float heaviest_pair = 100;

/// How far the logarithm of a count is trusted. One below 1 is mostly chance, and so is a word's with itself.
inline float pair_weight(Index word, Index other, float count) {
  return word == other || count < 1 ? 0 : std::min(count, heaviest_pair);
}

}  // namespace detail
}  // namespace latent

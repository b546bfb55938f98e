#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/types.hpp>
#include <latent/metrics/best_assignment.hpp>
#include <vector>

namespace latent {

enum class Distance : std::uint8_t {
  /// In degrees, whatever the rows' lengths: the spectral angle.
  angle,
  /// In degrees, whatever the rows' lengths and signs.
  unsigned_angle,
  /// Half the L1 distance, for rows that are distributions.
  total_variation,
};

struct Matching {
  /// For each true row, the found row that stands for it, and how far off that is.
  std::vector<Index> rows = {};
  Vector<double> distances = {};
};

namespace detail::erased {

LATENT_LINKED Matching match_rows(const Matrix<double>& truth, const Matrix<double>& found, Distance distance);

}  // namespace detail::erased

/// Pairs each row of `truth` with a different row of `found`, at the least total distance.
template <DenseInput Truth, DenseInput Found>
Matching match_rows(const Truth& truth, const Found& found, Distance distance) {
  return detail::erased::match_rows(truth.matrix().template cast<double>(), found.matrix().template cast<double>(),
                                    distance);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/metrics/detail/match_rows-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

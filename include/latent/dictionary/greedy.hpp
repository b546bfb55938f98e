#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <latent/dictionary/codebook.hpp>
#include <latent/dictionary/selection.hpp>
#include <latent/linalg/lanes.hpp>
#include <utility>

/// The greedy coders. Each takes a unit signal's correlations with the atoms, and uses them up.
namespace latent::detail {

/// The largest size in each lane of a padded row.
template <Real W>
Lanes<W> lane_peaks(const W* scores, Index width) {
  Lanes<W> peaks = abs(lanes(scores));
  for (Index j = lane_count; j < width; j += lane_count) peaks = max(peaks, abs(lanes(scores + j)));
  return peaks;
}

/// Where the score of largest size is. Masks take the place of branches, which would be mispredicted every time.
template <Real W>
Index locate_peak(const W* scores, Index width, const Lanes<W>& peaks) {
  const W peak = peaks.largest();
  std::array<W, lane_count> by_lane;
  peaks.store(by_lane.data());
  unsigned holders = 0;
  LATENT_UNROLL for (Index lane = 0; lane < lane_count; ++lane) holders |= unsigned{by_lane[lane] >= peak} << lane;
  const Index lane = std::countr_zero(holders) % lane_count;
  Index place = lane;
  for (Index j = width - lane_count + lane; j >= 0; j -= lane_count) {
    place += (j - place) & -Index{std::abs(scores[j]) >= peak};
  }
  return place;
}

/// Batch-OMP (Rubinstein, Zibulevsky, Elad 2008): the residual is never formed, only its correlations.
///
/// The next atom is the most correlated or, if `OrderRecursive`, the one that lowers the error most. That needs `room`
/// for two padded rows.
template <bool OrderRecursive, Real W>
LATENT_KERNEL void pursue(W* correlations, Overlaps<W>& overlaps, const CodingLimits<W> limits, Selection<W>& chosen,
                          W* room) {
  constexpr W rounding = CodingLimits<W>::rounding;
  const Index width = overlaps.width();
  W* const scores = OrderRecursive ? room : correlations;
  W* const outside = room + width;  // each atom's squared distance from the span, kept clear of zero
  if constexpr (OrderRecursive) {
    for (Index j = 0; j < width; j += lane_count) {
      lanes(scores + j) = lanes(correlations + j);
      lanes(outside + j) = 1 + 64 * rounding;
    }
  }
  Lanes<W> peaks = lane_peaks(scores, width);
  for (W error = 1; error + rounding > limits.squared_error;) {
    const Index atom = locate_peak(scores, width, peaks);
    if (scores[atom] == 0 || std::abs(correlations[atom]) <= limits.correlation) break;
    const W* const row = overlaps.of(atom);
    const W step = correlations[atom] * chosen.append(atom, row);
    if (step == 0) {
      scores[atom] = 0;
      peaks = lane_peaks(scores, width);
      continue;
    }
    chosen.values[chosen.size - 1] = step;
    error -= step * step;
    if (chosen.size == limits.sparsity || error + rounding <= limits.squared_error) break;
    peaks = 0;
    chosen.sweep(row, [&](Index j, const Lanes<W>& products) {
      Lanes<W> score = lanes(correlations + j) - step * products;
      lanes(correlations + j) = score;
      if constexpr (OrderRecursive) {
        const Lanes<W> distance = lanes(outside + j) - square(products);
        lanes(outside + j) = distance;
        score = square(score) / max(distance, rounding);
        lanes(scores + j) = score;
      }
      peaks = max(peaks, abs(score));
    });
  }
  chosen.solve_upper(chosen.values.data());
}

/// Hard thresholding: the largest correlations are the coefficients.
template <Real W>
LATENT_KERNEL void keep_largest(W* correlations, Index width, const CodingLimits<W> limits, Selection<W>& chosen) {
  while (chosen.size < limits.sparsity) {
    const Index atom = locate_peak(correlations, width, lane_peaks(correlations, width));
    if (std::abs(correlations[atom]) <= limits.correlation) break;
    chosen.atoms[chosen.size] = atom;
    chosen.values[chosen.size++] = std::exchange(correlations[atom], 0);
  }
}

}  // namespace latent::detail

#pragma once

#include <array>

#include <cmath>
#include <latent/dictionary/detail/codebook.hpp>
#include <latent/dictionary/detail/selection.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <utility>

/// The greedy coders. Each takes a unit signal's correlations with the atoms, and uses them up.
namespace latent::detail {

/// The largest size in each lane of a padded row.
template <class Isa, Real W>
LATENT_INLINE inline Lanes<Isa, W> lane_peaks(const W* scores, Index width) {
  Lanes<Isa, W> peaks = abs(lanes<Isa>(scores));
  for (Index j = lane_count; j < width; j += lane_count) peaks = larger(peaks, abs(lanes<Isa>(scores + j)));
  return peaks;
}

/// Where the score of largest size is. Masks take the place of branches, which would be mispredicted every time.
template <class Isa, Real W>
LATENT_INLINE inline Index locate_peak(const W* scores, Index width, const Lanes<Isa, W>& peaks) {
  static constexpr std::array<W, lane_count> places{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const Lanes<Isa, W> peak = peaks.largest();
  // Places count down from the row's end, so that the first of several peaks has the largest.
  Lanes<Isa, W> from_end = static_cast<W>(width) - lanes<Isa>(places.data());
  Lanes<Isa, W> first = 1;
  for (Index j = 0; j < width; j += lane_count, from_end -= W{lane_count})
    first = larger(first, where_at_least(abs(lanes<Isa>(scores + j)), peak, from_end));
  return width - static_cast<Index>(first.largest());
}

/// Batch-OMP (Rubinstein, Zibulevsky, Elad 2008): the residual is never formed, only its correlations.
///
/// The next atom is the most correlated or, if `OrderRecursive`, the one that lowers the error most. That needs `room`
/// for two padded rows.
template <bool OrderRecursive, Real W>
void pursue(W* correlations, Overlaps<W>& overlaps, const CodingLimits<W> limits, Selection<W>& chosen, W* room) {
  at_widest([&]<class Isa>() {
    constexpr W rounding = CodingLimits<W>::rounding;
    const Index width = overlaps.width();
    W* const scores = OrderRecursive ? room : correlations;
    W* const outside = room + width;  // each atom's squared distance from the span, kept clear of zero
    if constexpr (OrderRecursive) {
      for (Index j = 0; j < width; j += lane_count) {
        lanes<Isa>(scores + j) = lanes<Isa>(correlations + j);
        lanes<Isa>(outside + j) = 1 + 64 * rounding;
      }
    }
    Lanes<Isa, W> peaks = lane_peaks<Isa>(scores, width);
    for (W error = 1; error + rounding > limits.squared_error;) {
      const Index atom = locate_peak<Isa>(scores, width, peaks);
      if (scores[atom] == 0 || std::abs(correlations[atom]) <= limits.correlation) break;
      const W* const row = overlaps.of(atom);
      const W step = correlations[atom] * chosen.append(atom, row);
      if (step == 0) {
        scores[atom] = 0;
        peaks = lane_peaks<Isa>(scores, width);
        continue;
      }
      chosen.values[chosen.size - 1] = step;
      error -= step * step;
      if (chosen.size == limits.sparsity || error + rounding <= limits.squared_error) break;
      peaks = 0;
      chosen.template sweep<Isa>(row, [&](Index j, const Lanes<Isa, W>& products) LATENT_INLINE {
        Lanes<Isa, W> score = lanes<Isa>(correlations + j) - step * products;
        lanes<Isa>(correlations + j) = score;
        if constexpr (OrderRecursive) {
          const Lanes<Isa, W> distance = lanes<Isa>(outside + j) - square(products);
          lanes<Isa>(outside + j) = distance;
          score = square(score) / larger(distance, rounding);
          lanes<Isa>(scores + j) = score;
        }
        peaks = larger(peaks, abs(score));
      });
    }
    chosen.solve_upper(chosen.values.data());
  });
}

/// Hard thresholding: the largest correlations are the coefficients.
template <Real W>
void keep_largest(W* correlations, Index width, const CodingLimits<W> limits, Selection<W>& chosen) {
  at_widest([&]<class Isa>() {
    while (chosen.size < limits.sparsity) {
      const Index atom = locate_peak<Isa>(correlations, width, lane_peaks<Isa>(correlations, width));
      if (std::abs(correlations[atom]) <= limits.correlation) break;
      chosen.atoms[chosen.size] = atom;
      chosen.values[chosen.size++] = std::exchange(correlations[atom], 0);
    }
  });
}

}  // namespace latent::detail

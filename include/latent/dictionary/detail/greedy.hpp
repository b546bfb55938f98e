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

/// Finds the first score of largest size in a padded row, as its lanes go by. Masks take the place of branches, which
/// would be mispredicted every time.
template <class Isa, Real W>
class Peak {
 public:
  LATENT_INLINE Peak() = default;
  LATENT_INLINE Peak(const W* scores, Index width) : Peak() {
    for (Index j = 0; j < width; j += lane_count) see_next(lanes<Isa>(scores + j));
  }

  LATENT_INLINE void see_next(const Lanes<Isa, W>& scores) {
    places_ = larger(places_, where_above(abs(scores), sizes_, next_));
    sizes_ = larger(sizes_, abs(scores));
    next_ += W{lane_count};
  }

  [[nodiscard]] LATENT_INLINE W size() const { return sizes_.largest(); }

  [[nodiscard]] LATENT_INLINE Index place() const {
    return static_cast<Index>(-(0 - places_ - where_above(size(), sizes_, next_)).largest());
  }

 private:
  static constexpr std::array<W, lane_count> first_places{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

  Lanes<Isa, W> sizes_ = 0;
  Lanes<Isa, W> places_ = 0;
  Lanes<Isa, W> next_ = lanes<Isa>(first_places.data());
};

/// Batch-OMP (Rubinstein, Zibulevsky, Elad 2008): the residual is never formed, only its correlations.
///
/// The next atom is the most correlated or, if `OrderRecursive`, the one that lowers the error most. That needs `room`
/// for two padded rows.
template <bool OrderRecursive, Real W>
void pursue(W* correlations, Overlaps<W>& overlaps, const CodingLimits<W> limits, Selection<W>& chosen, W* room) {
  at_widest([&, limits]<class Isa>() {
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
    Peak<Isa, W> peak(scores, width);
    for (W error = 1; error + rounding > limits.squared_error;) {
      const Index atom = peak.place();
      if (scores[atom] == 0 || std::abs(correlations[atom]) <= limits.correlation) break;
      const W* const row = overlaps.of(atom);
      const W step = correlations[atom] * chosen.append(atom, row);
      if (step == 0) {
        scores[atom] = 0;
        peak = {scores, width};
        continue;
      }
      chosen.values[chosen.size - 1] = step;
      error -= step * step;
      if (chosen.size == limits.sparsity || error + rounding <= limits.squared_error) break;
      peak = {};
      chosen.template sweep<Isa>(row, [&](Index j, const Lanes<Isa, W>& products) LATENT_INLINE {
        Lanes<Isa, W> score = lanes<Isa>(correlations + j) - step * products;
        lanes<Isa>(correlations + j) = score;
        if constexpr (OrderRecursive) {
          const Lanes<Isa, W> distance = lanes<Isa>(outside + j) - square(products);
          lanes<Isa>(outside + j) = distance;
          score = square(score) / larger(distance, rounding);
          lanes<Isa>(scores + j) = score;
        }
        peak.see_next(score);
      });
    }
    chosen.solve_upper(chosen.values.data());
  });
}

/// Hard thresholding: the largest correlations are the coefficients.
template <Real W>
void keep_largest(W* correlations, Index width, const CodingLimits<W> limits, Selection<W>& chosen) {
  at_widest([&, limits]<class Isa>() {
    while (chosen.size < limits.sparsity) {
      const Index atom = Peak<Isa, W>(correlations, width).place();
      if (std::abs(correlations[atom]) <= limits.correlation) break;
      chosen.atoms[chosen.size] = atom;
      chosen.values[chosen.size++] = std::exchange(correlations[atom], 0);
    }
  });
}

}  // namespace latent::detail

#pragma once

#include <array>
#include <cmath>
#include <latent/dictionary/detail/codebook.hpp>
#include <latent/dictionary/detail/selection.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <utility>

/// The greedy coders. Each takes a unit signal's correlations with the atoms, and uses them up.
namespace latent::detail {

/// Finds the first score of largest size in a padded row, as its lanes go by. Masks take the place of branches, which
/// would be mispredicted every time.
template <class Isa, Real W>
class Peak {
 public:
  using Scores = typename Selection<W>::template Products<Isa>;

  LATENT_INLINE Peak() = default;

  LATENT_INLINE void see_next(const Scores& scores) {
    places_ = larger(places_, where_above(abs(scores), sizes_, next_));
    sizes_ = larger(sizes_, abs(scores));
    next_ += W{Scores::count};
  }

  [[nodiscard]] LATENT_INLINE Index place() const {
    return static_cast<Index>(-(0 - places_ - where_above(sizes_.largest(), sizes_, next_)).largest());
  }

 private:
  static constexpr std::array<W, lane_count> first_places{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

  Scores sizes_ = 0;
  Scores places_ = 0;
  Scores next_ = Scores::load(first_places.data());
};

template <Real W>
Index locate_peak(const W* scores, Index width) {
  return at_widest([=]<class Isa>() {
    using Scores = typename Peak<Isa, W>::Scores;
    Peak<Isa, W> peak;
    for (Index j = 0; j < width; j += Scores::count) peak.see_next(Scores::load(scores + j));
    return peak.place();
  });
}

/// Takes a step along the newest direction out of the correlations, and returns the atom that scores best. If there is
/// an `outside`, of each atom's squared distance from the span, the scores are the gains in squared error.
template <Real W>
Index step_and_score(Selection<W>& chosen, const W* overlaps, W step, W* correlations, W* outside, W* scores) {
  return at_widest([=, &chosen]<class Isa>() {
    using Scores = typename Peak<Isa, W>::Scores;
    Peak<Isa, W> peak;
    chosen.template sweep<Isa>(overlaps, [&](Index j, const Scores& products) LATENT_INLINE {
      Scores score = Scores::load(correlations + j) - step * products;
      score.store(correlations + j);
      if (outside != nullptr) {
        const Scores distance = Scores::load(outside + j) - square(products);
        distance.store(outside + j);
        score = square(score) / larger(distance, CodingLimits<W>::rounding);
        score.store(scores + j);
      }
      peak.see_next(score);
    });
    return peak.place();
  });
}

/// Batch-OMP (Rubinstein, Zibulevsky, Elad 2008): the residual is never formed, only its correlations.
///
/// The next atom is the most correlated or, given `room` for two padded rows, the one that lowers the error most.
template <Real W>
void pursue(W* correlations, Overlaps<W>& overlaps, const CodingLimits<W> limits, Selection<W>& chosen,
            W* room = nullptr) {
  constexpr W rounding = CodingLimits<W>::rounding;
  const Index width = overlaps.width();
  W* scores = correlations;
  W* outside = nullptr;
  if (room != nullptr) {
    scores = room;
    outside = std::copy_n(correlations, width, scores);
    set_affine(W{0}, 1 + 64 * rounding, correlations, outside, width);  // kept clear of zero
  }
  Index atom = locate_peak(correlations, width);
  for (W error = 1; error + rounding > limits.squared_error;) {
    if (scores[atom] == 0 || std::abs(correlations[atom]) <= limits.correlation) break;
    const W* const row = overlaps.of(atom);
    const W step = correlations[atom] * chosen.append(atom, row);
    if (step == 0) {
      scores[atom] = 0;
      atom = locate_peak(scores, width);
      continue;
    }
    chosen.values[chosen.size - 1] = step;
    error -= step * step;
    if (chosen.size == limits.sparsity || error + rounding <= limits.squared_error) break;
    atom = step_and_score(chosen, row, step, correlations, outside, scores);
  }
  chosen.solve_upper(chosen.values.data());
}

/// Hard thresholding: the largest correlations are the coefficients.
template <Real W>
void keep_largest(W* correlations, Index width, const CodingLimits<W> limits, Selection<W>& chosen) {
  while (chosen.size < limits.sparsity) {
    const Index atom = locate_peak(correlations, width);
    if (std::abs(correlations[atom]) <= limits.correlation) break;
    chosen.support[chosen.size] = atom;
    chosen.values[chosen.size++] = std::exchange(correlations[atom], 0);
  }
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/dictionary/detail/codebook.hpp>
#include <latent/dictionary/detail/greedy.hpp>
#include <latent/dictionary/detail/selection.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <limits>
#include <utility>
#include <vector>

namespace latent::detail {

/// The lasso by homotopy (Osborne, Presnell, Turlach 2000). As the penalty falls, the chosen atoms' correlations with
/// the residual stay at plus or minus the penalty, and the coefficients move in a line until an atom enters or leaves.
template <Real W>
class LassoPath {
 public:
  LassoPath(Overlaps<W>& overlaps, Selection<W>& chosen, Index dimension)
      : overlaps_(overlaps), chosen_(chosen), dimension_(dimension) {}

  /// Follows a unit signal's path until it meets one of the limits, of which `correlation` is the last penalty.
  void follow(W* correlations, const CodingLimits<W>& limits) {
    const Index width = overlaps_.width();
    correlations_ = correlations;
    penalty_ = std::abs(correlations[locate_peak(correlations, width)]);
    barred_.assign(width, false);
    W error = 1;
    // The bound is only against cycles that rounding might make.
    for (Index event = 0; event < 64 * (limits.sparsity + width); ++event) {
      const W curvature = find_direction();
      // Along the line, the squared error is a constant plus curvature x penalty^2.
      const W excess = error - limits.squared_error;
      if (excess <= 0 || penalty_ <= limits.correlation) return;
      const W at_bound = curvature > 0 ? std::sqrt(std::max<W>(0, penalty_ * penalty_ - excess / curvature)) : 0;
      const W to_end = penalty_ - std::max(limits.correlation, limits.squared_error > 0 ? at_bound : 0);
      const Event entering = first_to_enter();
      const Event leaving = first_to_leave();
      const W fall = std::min({to_end, entering.fall, leaving.fall});

      add_scaled(-fall, slopes_.data(), correlations, width);
      add_scaled(fall, rates_.data(), chosen_.values.data(), chosen_.size);
      if (limits.squared_error > 0) error -= curvature * fall * (2 * penalty_ - fall);
      penalty_ -= fall;
      if (fall == to_end) return;
      if (leaving < entering) {
        leave(std::find(chosen_.support.begin(), chosen_.support.end(), leaving.atom) - chosen_.support.begin());
      } else if (chosen_.size == limits.sparsity) {
        if (chosen_.size < dimension_ && chosen_.outside(entering.atom, overlaps_.of(entering.atom)) > 0) return;
        barred_[entering.atom] = true;
      } else if (enter(entering.atom)) {
        chosen_.values[chosen_.size - 1] = 0;
      }
    }
  }

 private:
  /// Ties go to the lowest atom, which keeps the path from cycling among them (Murty 1974).
  struct Event {
    W fall = std::numeric_limits<W>::infinity();
    Index atom = 0;

    bool operator<(const Event& other) const { return std::pair(fall, atom) < std::pair(other.fall, other.atom); }
  };

  /// A slower approach is that of a tied atom, seen through an ill-conditioned system.
  static constexpr W least_rate = std::same_as<W, float> ? 1e-4 : 1e-9;

  static W clear_of_noise(W value) { return value > CodingLimits<W>::rounding / 2 ? value : 0; }

  [[nodiscard]] W sign(Index k) const { return correlations_[chosen_.support[k]] > 0 ? 1 : -1; }

  /// Sets how fast the coefficients grow and all correlations shrink, and returns signs' G^-1 signs.
  W find_direction() {
    rates_.resize(chosen_.size);
    slopes_.assign(overlaps_.width(), 0);
    for (Index k = 0; k < chosen_.size; ++k) rates_[k] = sign(k);
    chosen_.solve_lower(rates_.data());
    W curvature = 0;
    for (Index k = 0; k < chosen_.size; ++k) {
      add_scaled(rates_[k], chosen_.direction(k), slopes_.data(), overlaps_.width());
      curvature += rates_[k] * rates_[k];
    }
    chosen_.solve_upper(rates_.data());
    return curvature;
  }

  [[nodiscard]] Event first_to_enter() const {
    Event first;
    for (Index j = 0; j < overlaps_.width(); ++j) {
      for (const W side : {W{1}, W{-1}}) {
        const W closing = 1 - side * slopes_[j];
        const W gap = clear_of_noise(penalty_ - side * correlations_[j]);
        if (gap < first.fall * closing && closing > least_rate && !barred_[j]) first = {gap / closing, j};
      }
    }
    return first;
  }

  [[nodiscard]] Event first_to_leave() const {
    Event first;
    for (Index k = 0; k < chosen_.size; ++k) {
      const W shrinking = -rates_[k] * sign(k);
      if (shrinking > least_rate)
        first = std::min(first, Event{clear_of_noise(std::abs(chosen_.values[k])) / shrinking, chosen_.support[k]});
    }
    return first;
  }

  bool enter(Index atom) {
    barred_[atom] = true;
    const W* const row = overlaps_.of(atom);
    if (chosen_.append(atom, row) == 0) return false;
    at_widest([&]<class Isa>() { chosen_.template sweep<Isa>(row, [](Index, const auto&) LATENT_INLINE {}); });
    return true;
  }

  /// The directions after the one that leaves are made again.
  void leave(Index place) {
    const Index old_size = std::exchange(chosen_.size, place);
    barred_.assign(barred_.size(), false);
    for (Index k = 0; k < place; ++k) barred_[chosen_.support[k]] = true;
    for (Index k = place + 1; k < old_size; ++k) {
      if (enter(chosen_.support[k])) chosen_.values[chosen_.size - 1] = chosen_.values[k];
    }
  }

  Overlaps<W>& overlaps_;
  Selection<W>& chosen_;
  Index dimension_;
  W* correlations_ = nullptr;
  W penalty_ = 0;
  std::vector<W> rates_;
  std::vector<W> slopes_;
  /// The chosen atoms, and those found to lie in their span.
  std::vector<bool> barred_;
};

}  // namespace latent::detail

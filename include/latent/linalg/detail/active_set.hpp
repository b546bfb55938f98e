#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/entrywise.hpp>
#include <latent/linalg/detail/growing_cholesky.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <limits>
#include <optional>
#include <vector>

namespace latent::detail {

/// Lawson and Hanson's active-set method for min x' G x / 2 - c' x over x >= 0, where G is a k x k Gram matrix.
///
/// The Cholesky factor of G on the support is extended to all k variables, so that admitting a variable also updates
/// the whole gradient. A solution with s positive entries costs O(k s^2). One object solves many problems without
/// allocating.
class ActiveSet {
 public:
  explicit ActiveSet(Index k)
      : factor_(k, padded(k)),
        row_(padded(k)),
        descent_(padded(k)),
        priority_(padded(k)),
        x_(k),
        inverse_lengths_(k),
        rotated_(k),
        trial_(k) {
    later_.reserve(k);
  }

  /// `gram_row(j, row)` writes G's row j to the pointer `row`; `diagonal(j)` is G(j, j), and `linear(j)` is c(j). The k
  /// numbers of the solution last until the next call.
  template <class GramRow, class Diagonal, class Linear>
  const double* solve(const GramRow& gram_row, const Diagonal& diagonal, const Linear& linear) {
    const Index k = std::ssize(x_);
    factor_.size = 0;
    double negligible = 0;
    for (Index j = 0; j < k; ++j) {
      x_[j] = 0;
      descent_[j] = linear(j);
      // Descent is compared per unit of column length, so that the columns' units do not matter.
      priority_[j] = inverse_lengths_[j] = inverse_root(std::max(diagonal(j), std::numeric_limits<double>::min()));
      negligible = std::max(negligible, rounding * std::abs(descent_[j]) * priority_[j]);
    }
    // Each step lowers the objective, so only rounding could make the method cycle and meet this bound.
    for (Index step = 0; step < 10 * k; ++step) {
      const double steepest = steepest_descent();
      if (!(steepest > negligible)) break;
      Index entering = 0;
      while (entering + 1 < k && descent_[entering] * priority_[entering] < steepest) ++entering;

      if (!admit(entering, gram_row)) continue;
      while (const std::optional<Index> blocking = move_to_minimum()) release(*blocking, gram_row);
    }
    return x_.data();
  }

 private:
  static constexpr double rounding = 16 * std::numeric_limits<double>::epsilon();

  [[nodiscard]] double steepest_descent() const {
    return at_widest([&]<class Isa>() {
      Lanes<Isa, double> peaks = 0;
      for (Index j = 0; j < std::ssize(row_); j += lane_count)
        peaks = larger(peaks, lanes<Isa>(&descent_[j]) * lanes<Isa>(&priority_[j]));
      return peaks.largest();
    });
  }

  /// Adds j to the support, unless its column depends on those already there.
  template <class GramRow>
  bool admit(Index j, const GramRow& gram_row) {
    priority_[j] = 0;
    gram_row(j, row_.data());
    const double scale = factor_.append(j, row_.data());
    if (scale == 0) return false;
    const double step = rotated_[factor_.size - 1] = descent_[j] * scale;
    at_widest([&, descent = descent_.data()]<class Isa>() {
      factor_.sweep<Isa>(row_.data(), [&]<class Values>(Index first, const Values& products) LATENT_INLINE {
        (Values::load(descent + first) - step * products).store(descent + first);
      });
    });
    return true;
  }

  /// Moves x towards the unconstrained minimum on the support. Returns the variable that blocked it, if any.
  std::optional<Index> move_to_minimum() {
    const Index s = factor_.size;
    double step = 1;
    std::optional<Index> blocking;
    std::copy_n(rotated_.begin(), s, trial_.begin());
    factor_.solve_upper(trial_.data());
    for (Index t = s - 1; t >= 0; --t) {
      const Index j = factor_.support[t];
      const double target = trial_[t];
      if (target < 0 && x_[j] <= step * (x_[j] - target)) {
        step = x_[j] / (x_[j] - target);
        blocking = j;
      }
    }
    for (Index t = 0; t < s; ++t)
      x_[factor_.support[t]] = std::max(0.0, (1 - step) * x_[factor_.support[t]] + step * trial_[t]);
    return blocking;
  }

  /// Takes a variable off the support, and factors again from its place on.
  template <class GramRow>
  void release(Index leaving, const GramRow& gram_row) {
    const auto first = factor_.support.begin();
    const Index place = std::find(first, first + factor_.size, leaving) - first;
    for (Index t = place; t < factor_.size; ++t)
      add_scaled(rotated_[t], factor_.direction(t), descent_.data(), std::ssize(row_));
    later_.assign(first + place + 1, first + factor_.size);
    factor_.size = place;
    x_[leaving] = 0;
    std::copy(inverse_lengths_.begin(), inverse_lengths_.end(), priority_.begin());
    for (Index t = 0; t < place; ++t) priority_[first[t]] = 0;
    for (const Index j : later_) {
      if (!admit(j, gram_row)) x_[j] = 0;
    }
  }

  GrowingCholesky<double> factor_;
  std::vector<Index> later_;
  std::vector<double> row_;
  std::vector<double> descent_;   // c - G z, at the unconstrained minimum z on the support
  std::vector<double> priority_;  // the inverse length, or zero for a variable that may not enter
  std::vector<double> x_;
  std::vector<double> inverse_lengths_;
  std::vector<double> rotated_;  // L^-1 c on the support
  std::vector<double> trial_;    // z
};

}  // namespace latent::detail

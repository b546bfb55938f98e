#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/types.hpp>
#include <latent/linalg/lanes.hpp>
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
      : factor_(Matrix<double>::Zero(k, padded(k))),
        descent_(RowVector<double>::Zero(padded(k))),
        x_(k),
        inverse_lengths_(k),
        priority_(k),
        rotated_(k),
        trial_(k) {
    support_.reserve(k);
    later_.reserve(k);
  }

  /// `gram_row(j, row)` writes G's row j to the pointer `row`.
  template <class GramRow, class Diagonal, class Linear>
  const RowVector<double>& solve(const GramRow& gram_row, const Diagonal& gram_diagonal, const Linear& c) {
    const Index k = x_.size();
    x_.setZero();
    support_.clear();
    descent_.head(k) = c;
    // Descent is compared per unit of column length, so that the columns' units do not matter.
    priority_ = inverse_lengths_ = gram_diagonal.cwiseMax(std::numeric_limits<double>::min()).array().rsqrt();
    const double negligible = rounding * descent_.head(k).cwiseProduct(priority_).cwiseAbs().maxCoeff();

    // Each step lowers the objective, so only rounding could make the method cycle and meet this bound.
    for (Index step = 0; step < 10 * k; ++step) {
      const auto steepness = descent_.head(k).cwiseProduct(priority_);
      const double steepest = steepness.maxCoeff();
      if (!(steepest > negligible)) break;
      Index entering = 0;
      while (steepness[entering] < steepest) ++entering;

      if (!admit(entering, gram_row)) continue;
      while (const std::optional<Index> blocking = move_to_minimum()) release(*blocking, gram_row);
    }
    return x_;
  }

 private:
  static constexpr double rounding = 16 * std::numeric_limits<double>::epsilon();

  /// Adds j to the support, unless its column depends on those already there.
  template <class GramRow>
  LATENT_KERNEL bool admit(Index j, const GramRow& gram_row) {
    const Index s = std::ssize(support_);
    priority_[j] = 0;
    double* row = factor_.row(s).data();
    gram_row(j, row);
    const double diagonal = row[j];
    for (Index lane = 0; lane < factor_.cols(); lane += lane_count) {
      Lanes<double> remainder = lanes(row + lane);
      for (Index t = 0; t < s; ++t) remainder -= factor_(t, j) * lanes(&factor_(t, lane));
      lanes(row + lane) = remainder;
    }
    if (row[j] <= rounding * diagonal) return false;

    const double scale = 1 / std::sqrt(row[j]);
    factor_.row(s) *= scale;
    rotated_[s] = descent_[j] * scale;
    add_scaled(-rotated_[s], row, descent_.data(), factor_.cols());
    support_.push_back(j);
    return true;
  }

  /// Moves x towards the unconstrained minimum on the support. Returns the variable that blocked it, if any.
  std::optional<Index> move_to_minimum() {
    const Index s = std::ssize(support_);
    double step = 1;
    std::optional<Index> blocking;
    trial_.head(s) = rotated_.head(s);
    for (Index t = s - 1; t >= 0; --t) {
      const Index j = support_[t];
      const double target = trial_[t] /= factor_(t, j);
      for (Index u = 0; u < t; ++u) trial_[u] -= factor_(u, j) * target;
      if (target < 0 && x_[j] <= step * (x_[j] - target)) {
        step = x_[j] / (x_[j] - target);
        blocking = j;
      }
    }
    for (Index t = 0; t < s; ++t) x_[support_[t]] = std::max(0.0, (1 - step) * x_[support_[t]] + step * trial_[t]);
    return blocking;
  }

  /// Takes a variable off the support, and factors again from its place on.
  template <class GramRow>
  void release(Index leaving, const GramRow& gram_row) {
    const Index s = std::ssize(support_);
    const Index place = std::find(support_.begin(), support_.end(), leaving) - support_.begin();
    for (Index t = place; t < s; ++t) {
      add_scaled(rotated_[t], factor_.row(t).data(), descent_.data(), factor_.cols());
    }
    later_.assign(support_.begin() + place + 1, support_.end());
    support_.resize(place);
    x_[leaving] = 0;
    priority_ = inverse_lengths_;
    for (const Index member : support_) priority_[member] = 0;
    for (const Index j : later_) {
      if (!admit(j, gram_row)) x_[j] = 0;
    }
  }

  std::vector<Index> support_;
  std::vector<Index> later_;
  Matrix<double> factor_;      // row t is column t of L, where G = L L' on the support's rows
  RowVector<double> descent_;  // c - G z, at the unconstrained minimum z on the support
  RowVector<double> x_;
  RowVector<double> inverse_lengths_;
  RowVector<double> priority_;  // the inverse length, or zero for a variable that may not enter
  Vector<double> rotated_;      // L^-1 c on the support
  Vector<double> trial_;        // z
};

}  // namespace latent::detail

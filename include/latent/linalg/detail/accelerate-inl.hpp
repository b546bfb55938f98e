#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <latent/core/detail/entrywise.hpp>
#include <latent/core/detail/iterate.hpp>
#include <latent/linalg/detail/accelerate.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <limits>
#include <utility>

namespace latent::detail {

/// Anderson's extrapolation (1965) of x <- g(x): it mixes the latest images so that their steps g(x) - x cancel.
class Anderson {
 public:
  Anderson(Index size, Index depth) : images_(depth, size), steps_(depth, size), gram_(depth, depth) {}

  void forget() { count_ = -1; }

  /// Where to go after x led to `image`. Momentum is safe only while a rise in the loss can be seen.
  Vector<double> extrapolate(const Vector<double>& x, const Vector<double>& image, bool allow_momentum) {
    const Vector<double> step = image - x;
    const Vector<double> last_step = std::exchange(last_step_, step);
    const Vector<double> last_image = std::exchange(last_image_, image);
    if (++count_ == 0) return image;

    const Index known = std::min(count_, gram_.rows());
    const Index newest = (count_ - 1) % gram_.rows();
    const Index size = x.size();
    const auto difference = [](const auto& a, const auto& b) LATENT_INLINE { return a - b; };
    set_row(row_of(images_, newest), size, difference, image.data(), last_image.data());
    set_row(row_of(steps_, newest), size, difference, step.data(), last_step.data());
    Matrix<double> overlaps(1, known);
    for (Index i = 0; i < known; ++i) {
      gram_(i, newest) = gram_(newest, i) = dot(row_of(steps_, i), row_of(steps_, newest), size);
      overlaps(0, i) = dot(row_of(steps_, i), step.data(), size);
    }
    const Matrix<double> damped =
        tabulate(known, known, [&](Index i, Index j) { return gram_(i, j) * (i == j ? 1 + 1e-10 : 1); });
    const Matrix<double> mix = divide_by_gram(overlaps, damped);
    Vector<double> jump = Vector<double>::Zero(size);
    for (Index i = 0; i < known; ++i) add_scaled(-mix(0, i), row_of(images_, i), jump.data(), size);
    // A jump against the step heads for a saddle that the iteration is leaving, so momentum takes its place.
    if (allow_momentum && dot(jump.data(), step.data(), size) < 0)
      std::copy_n(row_of(images_, newest), size, jump.data());
    return image + jump;
  }

 private:
  Matrix<double> images_;  // differences of consecutive images, in a ring
  Matrix<double> steps_;   // and of their steps
  Matrix<double> gram_;
  Vector<double> last_image_;
  Vector<double> last_step_;
  Index count_ = -1;
};

LATENT_LINKED Report accelerate(const Workers& workers, Vector<double> x, const Descent& descent,
                                const std::function<Step(const Vector<double>&)>& take_step,
                                const std::function<void()>& keep) {
  constexpr Index most_ties = 100;
  Anderson anderson(x.size(), descent.depth);
  Report report;
  Step last;
  Step best{.loss = std::numeric_limits<double>::infinity()};
  Index ties = 0;
  bool jumped = false;
  iterate(workers, {descent.stage, descent.max_steps}, report, [&] {
    Step step = take_step(x);
    if (jumped && !(step.loss <= last.loss + descent.rounding)) {
      anderson.forget();
      x = last.image;
      return jumped = false;
    }
    step.settled = workers.team().agreed(step.settled);
    const bool tied = std::abs(step.loss - best.loss) <= descent.rounding;
    if (report.iterations == 1 || (tied ? step.settled || step.gain < best.gain : step.loss < best.loss)) {
      keep();
      best = {.loss = step.loss, .gain = step.gain};
      ties = 0;
    }
    if (step.settled || (tied && ++ties > most_ties)) return true;
    last = std::move(step);
    x = anderson.extrapolate(x, last.image, !tied);
    jumped = !std::equal(x.data(), x.data() + x.size(), last.image.data());
    return false;
  });
  return report;
}

}  // namespace latent::detail

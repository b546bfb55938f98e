#pragma once

#include <functional>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/workers.hpp>
#include <string_view>

namespace latent::detail {

/// What one step of a descent method found.
struct Step {
  /// Where it leads.
  Vector<double> image = {};
  /// The objective, at the point or at its image.
  double loss = 0;
  /// Any measure of the step's size that stays accurate when the loss is down to its rounding errors.
  double gain = 0;
  /// Whether the method's own stopping test passed.
  bool settled = false;
};

struct Descent {
  std::string_view stage = {};
  Index max_steps = 0;
  /// Losses closer than this cannot be told apart.
  double rounding = 0;
  /// The number of past steps that are mixed.
  Index depth = 10;
};

/// Repeats a descent step such as ALS or EM from x, with extrapolation. A jump that raises the loss is undone.
///
/// `keep()` is called after each step that is the best so far, for the caller to record its model. Among steps whose
/// losses tie, the best has the least gain. A long run of ties that come no nearer to rest counts as converged.
LATENT_LINKED Report accelerate(const Workers& workers, Vector<double> x, const Descent& descent,
                                const std::function<Step(const Vector<double>&)>& take_step,
                                const std::function<void()>& keep);

}  // namespace latent::detail

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/accelerate-inl.hpp>
#endif

#pragma once

#include <concepts>
#include <latent/core/workers.hpp>
#include <string_view>

namespace latent::detail {

struct Stage {
  std::string_view name = {};
  Index max_steps = 0;
  /// What to try if those are not enough.
  std::string_view advice = "raise max_iterations";
};

/// Takes steps until one returns true. It counts them, tells the caller of them, and records a limit or a cancel.
/// There is always one step, so that there is an answer.
template <std::invocable Step>
void iterate(const Workers& workers, const Stage& stage, Report& report, const Step& step) {
  for (Index done = 1;; ++done) {
    ++report.iterations;
    if (workers.team().agreed(step())) return workers.record_cancel(report);
    if (!workers.proceed({stage.name, done, stage.max_steps}, report)) return;
    if (done >= stage.max_steps)
      return report.stop(Status::iteration_limit, "the ", stage.name, " had not settled at its last step; ",
                         stage.advice);
  }
}

}  // namespace latent::detail

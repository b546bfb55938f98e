#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/detail/hints.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/types.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace latent {

/// Ordered from best to worst.
enum class Status : std::uint8_t { converged, iteration_limit, assumption_violated, cancelled };

constexpr std::string_view to_string(Status status) {
  switch (status) {
    case Status::converged: return "converged";
    case Status::iteration_limit: return "iteration_limit";
    case Status::assumption_violated: return "assumption_violated";
    case Status::cancelled: return "cancelled";
  }
  return {};
}

/// How a fit went. Each method derives a report that adds its own evidence, and says what `residual` measures.
struct Report {
  Status status = Status::converged;
  /// Why the status is not `converged`, and what to try.
  std::string message = {};
  Index iterations = 0;
  /// Times that the data was read.
  Index passes = 0;
  double residual = 0;
  LATENT_FIELDS(status, message, iterations, passes, residual);

  /// Records a problem, unless one at least as bad is known.
  LATENT_APART void flag(Status problem, std::string reason) {
    if (problem <= status) return;
    status = problem;
    message = std::move(reason);
  }

  /// Adds a stage's passes and problems to those of the whole fit.
  LATENT_APART void absorb(const Report& stage) {
    passes += stage.passes;
    flag(stage.status, stage.message);
  }
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

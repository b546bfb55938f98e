#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/fields.hpp>
#include <latent/core/run.hpp>
#include <mutex>

namespace latent {

enum class Coder : std::uint8_t {
  /// Orthogonal matching pursuit: adds the atom most correlated with the residual, and refits.
  omp,
  /// Orthogonal least squares: adds the atom that lowers the error most. Slower, and better on coherent atoms.
  ols,
  /// Minimises |x - c A|^2 / 2 + penalty |c|_1.
  lasso,
  /// Keeps the largest correlations as they are. Right only for nearly orthogonal atoms.
  threshold,
};

struct EncodeOptions {
  Coder coder = Coder::omp;
  /// A signal is done once |x - c A| <= max_error. With gaps, the bound shrinks by the root of the share that is there.
  double max_error = 0;
  /// The lasso's penalty. The other coders stop when the next unit atom's correlation is no larger.
  double penalty = 0;
  /// Whether NaN marks a missing entry.
  bool missing = false;
  Run run = {};
  LATENT_FIELDS(coder, max_error, penalty, missing, run);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

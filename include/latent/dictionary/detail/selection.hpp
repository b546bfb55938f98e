#pragma once

#include <latent/linalg/detail/growing_cholesky.hpp>
#include <limits>
#include <vector>

namespace latent::detail {

/// When the coding of a signal of unit length stops.
template <Real W>
struct CodingLimits {
  static constexpr W rounding = 16 * std::numeric_limits<W>::epsilon();

  Index sparsity = 0;
  W squared_error = 0;
  /// No atom enters whose correlation with the residual is this or less.
  W correlation = 0;
};

/// The atoms chosen for one signal, with their coefficients.
template <Real W>
struct Selection : GrowingCholesky<W> {
  Selection(Index capacity, Index width) : GrowingCholesky<W>(capacity, width), values(capacity) {}

  std::vector<W> values;
};

}  // namespace latent::detail

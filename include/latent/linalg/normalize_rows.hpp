#pragma once

#include <latent/core/types.hpp>
#include <limits>

namespace latent::detail {

/// Scales rows to unit length, whatever their units, and returns the lengths that they had. A zero row stays zero.
template <Real S>
Vector<double> normalize_rows(Matrix<S>& a) {
  Vector<double> lengths(a.rows());
  for (Index i = 0; i < a.rows(); ++i) {
    const S peak = std::max(a.row(i).cwiseAbs().maxCoeff(), std::numeric_limits<S>::min());
    a.row(i) *= 1 / peak;
    const S length = a.row(i).norm();
    if (length > 0) a.row(i) *= 1 / length;
    lengths[i] = static_cast<double>(peak) * length;
  }
  return lengths;
}

}  // namespace latent::detail

#pragma once

#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>

namespace latent::detail {

struct Direction {
  RowVector<double> unit = {};
  /// The sum of the rows' squared dot products with it.
  double energy = 0;
};

/// Roughly the top singular vector of a few rows, by power iteration from a nonzero guess. It is asked for thousands of
/// times, and only where one direction stands out, so `top_eigenpairs` would be far too careful.
inline Direction top_direction(const Matrix<double>& rows, const RowVector<double>& guess, int steps) {
  Direction top{guess.normalized()};
  for (int step = 0; step < steps; ++step) {
    RowVector<double> image = RowVector<double>::Zero(rows.cols());
    at_widest([&]<class Isa>() {
      for (Index i = 0; i < rows.rows(); ++i)
        add_scaled<Isa>(dot<Isa>(&rows(i, 0), top.unit.data(), rows.cols()), &rows(i, 0), image.data(), rows.cols());
    });
    top.energy = image.norm();
    if (top.energy > 0) top.unit = image / top.energy;
  }
  return top;
}

}  // namespace latent::detail

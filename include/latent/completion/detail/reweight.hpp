#pragma once

#include <cmath>
#include <latent/completion/detail/observations.hpp>
#include <latent/completion/detail/singular.hpp>
#include <latent/linalg/detail/top_singular_triplets.hpp>
#include <utility>

namespace latent::detail {

/// Scales weights towards the row and column sums of a matrix of ones (Sinkhorn).
inline void even_out(const Observations& data, Vector<double>& weights, int sweeps) {
  for (int step = 0; step < 2 * sweeps; ++step) {
    const Slicing& slicing = data.modes[step % 2];
    for (Index i = 0; i < slicing.slices(); ++i) {
      double sum = 0;
      for (Index e = slicing.starts[i]; e < slicing.starts[i + 1]; ++e) sum += weights[slicing.places[e]];
      for (Index e = slicing.starts[i]; e < slicing.starts[i + 1]; ++e)
        weights[slicing.places[e]] *= static_cast<double>(data.shape[1 - step % 2]) / sum;
    }
  }
}

/// Weights on the observed entries that are near a matrix of ones in spectral norm, as those of a uniform sample would
/// be.
///
/// If the entries include a uniform sample, such weights exist whatever else was revealed, and with them the spectral
/// start and the loss behave as if nothing had been (Cheng, Ge 2018). In place of that paper's semidefinite program,
/// this is multiplicative descent on the top singular values.
inline Vector<double> spectral_weights(const Workers& workers, const Observations& data) {
  const Slicing& rows = data.modes[0];
  SparsePlusLowRank gap{data, Vector<double>::Ones(data.count()), Matrix<double>::Constant(data.shape[0], 1, -1),
                        Matrix<double>::Ones(data.shape[1], 1)};
  even_out(data, gap.values, 3);
  SingularTriplets top = top_singular_triplets(workers, gap, 8, 0.02, 6);
  // What the entries' own scatter would give, if their places were random.
  const auto scatter = [&] {
    return gap.values.norm() *
           (1 / std::sqrt(static_cast<double>(data.shape[0])) + 1 / std::sqrt(static_cast<double>(data.shape[1])));
  };
  double step = 1;
  for (int round = 0; round < 30 && step > 0.05 && top.values[0] > 1.05 * scatter(); ++round) {
    const Matrix<double> left = top.left * (top.values / top.values[0]).array().pow(8).matrix().asDiagonal();
    Vector<double> slopes(data.count());
    for (Index i = 0; i < rows.slices(); ++i) {
      for (Index e = rows.starts[i]; e < rows.starts[i + 1]; ++e)
        slopes[e] = left.row(i).dot(top.right.row(rows.others(e, 0)));
    }
    const double size = std::sqrt(slopes.cwiseAbs2().dot(gap.values) / gap.values.sum());
    if (!(size > 0)) break;
    const Vector<double> before = gap.values;
    gap.values.array() *= (-step * (slopes / size).array().max(-2).min(2)).exp();
    even_out(data, gap.values, 2);
    SingularTriplets next = top_singular_triplets(workers, gap, 8, 0.02, 6);
    if (next.values[0] < top.values[0]) {
      top = std::move(next);
    } else {
      gap.values = before;
      step /= 2;
    }
  }
  return gap.values / gap.values.mean();
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/report.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/gemm.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/sos/quartic_basis.hpp>
#include <limits>

namespace latent {

struct SosOptions {
  /// Stop when `bound` is within this share of `value`.
  double tolerance = 1e-3;
  Index max_iterations = 2000;
  Run run = {};
};

/// `report.residual` is the gap between `bound` and `value`, relative to the bound.
struct SosBound {
  /// The form is at most this on the whole unit sphere, whatever the status.
  double bound = 0;
  /// The form's mean under the pseudo-expectation. No proof of degree 4 can give a lower bound than this.
  double value = 0;
  /// The bound that the top eigenvalue of the flattened tensor gives.
  double flattening = 0;
  /// The pseudo-expectation of x_i x_j x_k x_l, with a row and a column for each pair i <= j, in that order. Each pair
  /// with i < j brings a factor of sqrt(2). It is positive semidefinite, with trace 1.
  Matrix<double> moments = {};
  /// That of x x'. If the bound is tight, its top eigenvector is where the form is largest.
  Matrix<double> second_moment = {};
  Report report = {};
};

namespace detail {

/// The nearest positive semidefinite matrix of trace 1.
inline Matrix<double> nearest_density(const Matrix<double>& a) {
  const Eigenpairs<double> all = symmetric_eigen(a);
  Index rank = 1;
  double level = all.values[0] - 1;
  for (; rank < a.rows() && all.values[rank] > level; ++rank)
    level += (all.values[rank] - level) / static_cast<double>(rank + 1);
  const Matrix<double> root =
      all.vectors.leftCols(rank) * (all.values.head(rank).array() - level).sqrt().matrix().asDiagonal();
  return multiply(root, root.transpose());
}

/// Maximises <A, X> over moment matrices, by ADMM between those of trace 1 that are positive semidefinite and those
/// that are consistent. The multiplier U is 0 as a form at every step, so the top eigenvalue of A - rho U is always a
/// bound. It stops early once the bound is `enough`.
inline SosBound solve_quartic(const Workers& workers, const QuarticBasis& basis, Matrix<double> a,
                              const SosOptions& options, double enough = -HUGE_VAL) {
  check_at_least("tolerance", options.tolerance, 0.0);
  check_at_least("max_iterations", options.max_iterations, Index{0});
  const double unit = std::max(a.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
  a = basis.consistent(a / unit);
  const Matrix<double> uniform = basis.uniform();
  Matrix<double> y = uniform;
  Matrix<double> u = Matrix<double>::Zero(a.rows(), a.cols());
  double rho = std::max(a.norm(), 1.0);
  SosBound best{.bound = HUGE_VAL, .value = -HUGE_VAL};
  for (Report& report = best.report;; report.iterations += 10) {
    const Matrix<double> shifted = a - rho * (u - basis.consistent(u));
    const double rounding =
        4 * static_cast<double>(a.rows()) * std::numeric_limits<double>::epsilon() * (a.norm() + rho * u.norm());
    best.bound = std::min(best.bound, unit * (symmetric_eigen(shifted).values[0] + rounding));
    if (report.iterations == 0) best.flattening = best.bound;
    // A little of the uniform distribution makes Y a true pseudo-expectation.
    const double lack = std::max(0.0, -symmetric_eigen(y).values.minCoeff()) / basis.uniform_floor();
    const Matrix<double> feasible = (y + lack * uniform) / (y.trace() + lack);
    if (const double value = unit * a.cwiseProduct(feasible).sum(); value > best.value) {
      best.value = value;
      best.moments = feasible;
    }
    report.residual = (best.bound - best.value) / std::max(std::abs(best.bound), 1e-3 * unit);
    if (report.residual <= options.tolerance || best.bound <= enough) break;
    if (report.iterations + 10 > options.max_iterations)
      report.flag(Status::iteration_limit, "the bound holds, but more iterations may lower it");
    workers.proceed({"sums of squares", report.iterations, options.max_iterations}, report);
    if (report.status != Status::converged) break;

    double balance = 1;
    for (int step = 0; step < 10; ++step) {
      const Matrix<double> x = nearest_density(y - u + a / rho);
      const Matrix<double> relaxed = 1.6 * x - 0.6 * y;
      const Matrix<double> next = basis.consistent(relaxed);
      u += relaxed - next;
      balance = (x - next).norm() / std::max((next - y).norm(), 1e-300);
      y = next;
    }
    // It goes fastest with the two matrices about ten of their steps apart.
    const double change = balance > 30 ? 2 : balance < 3 ? 0.5 : 1;
    rho *= change;
    u /= change;
  }
  best.second_moment = basis.second_moment(best.moments);
  return best;
}

}  // namespace detail
}  // namespace latent

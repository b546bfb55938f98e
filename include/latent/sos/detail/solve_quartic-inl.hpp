#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/iterate.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/sos/detail/quartic_basis.hpp>
#include <latent/sos/solve_quartic.hpp>
#include <limits>

namespace latent::detail {

/// The nearest positive semidefinite matrix of trace 1.
inline Matrix<double> nearest_density(const Matrix<double>& a) {
  const Eigenpairs<double> all = eigenpairs(a);
  Index rank = 1;
  double level = all.values[0] - 1;
  for (; rank < a.rows() && all.values[rank] > level; ++rank)
    level += (all.values[rank] - level) / static_cast<double>(rank + 1);
  const Matrix<double> root =
      all.vectors.leftCols(rank) * (all.values.head(rank).array() - level).sqrt().matrix().asDiagonal();
  return multiply(root, root.transpose());
}

LATENT_LINKED SosBound solve_quartic(const Workers& workers, const QuarticBasis& basis, Matrix<double> a,
                                     const SosOptions& options, double enough) {
  check_at_least("tolerance", options.tolerance, 0.0);
  check_at_least("max_iterations", options.max_iterations, Index{0});
  const double unit = std::max(a.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
  a = basis.consistent(a / unit);
  const Matrix<double> uniform = basis.uniform();
  Matrix<double> y = uniform;
  Matrix<double> u = Matrix<double>::Zero(a.rows(), a.cols());
  double rho = std::max(a.norm(), 1.0);
  SosBound best{.bound = HUGE_VAL, .value = -HUGE_VAL};
  constexpr Index steps_in_round = 10;  // the bounds cost as much as two steps
  Report& report = best.report;
  const Stage stage{"bound", 1 + options.max_iterations / steps_in_round, "it holds, but more iterations may lower it"};
  iterate(workers, stage, report, [&] {
    const Matrix<double> shifted = a - rho * (u - basis.consistent(u));
    const double rounding =
        4 * static_cast<double>(a.rows()) * std::numeric_limits<double>::epsilon() * (a.norm() + rho * u.norm());
    best.bound = std::min(best.bound, unit * (eigenpairs(shifted).values[0] + rounding));
    if (report.iterations == 1) best.flattening = best.bound;
    // A little of the uniform distribution makes Y a true pseudo-expectation.
    const double lack = std::max(0.0, -eigenpairs(y).values.minCoeff()) / basis.uniform_floor();
    const Matrix<double> feasible = (y + lack * uniform) / (y.trace() + lack);
    if (const double value = unit * a.cwiseProduct(feasible).sum(); value > best.value) {
      best.value = value;
      best.moments = feasible;
    }
    report.residual = (best.bound - best.value) / std::max(std::abs(best.bound), 1e-3 * unit);
    if (report.residual <= options.tolerance || best.bound <= enough) return true;
    if (report.iterations == stage.max_steps) return false;

    double balance = 1;
    for (Index step = 0; step < steps_in_round; ++step) {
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
    return false;
  });
  report.iterations = steps_in_round * (report.iterations - 1);
  best.second_moment = basis.second_moment(best.moments);
  return best;
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <latent/completion/matrix_als.hpp>

namespace latent {

struct NuclearOptions {
  Index max_rank = 100;
  Index max_iterations = 200;
  /// Stop when the duality gap is at most this share of the loss.
  double tolerance = 1e-3;
  Run run = {};
};

namespace detail {

inline LowRank complete_nuclear(const Workers& workers, const Observations& data, double penalty,
                                const NuclearOptions& options) {
  require(data.count() > 0, "no entry is observed, but some must be");
  require(penalty > 0 && std::isfinite(penalty), "penalty is ", penalty * data.unit,
          ", but must be positive and finite");
  check_between("max_rank", options.max_rank, 1, 1000, "the limit");
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_at_least("tolerance", options.tolerance, 0.0);
  LowRank model = baseline_of(workers, data, Loss::squared, false);
  model.ridge = HUGE_VAL;
  for (Index round = 0;; ++round) {
    const Vector<double> residuals = residuals_of(workers, data, model);
    const double norm = top_singular_triplets(workers, {data, residuals}, 1, options.tolerance / 4, 100).values[0];
    // The residuals, shrunk until their norm is the penalty, are feasible for the dual problem.
    const double shrink = penalty / std::max(norm, penalty);
    const double primal =
        (residuals.squaredNorm() + penalty * (model.row_factors.squaredNorm() + model.column_factors.squaredNorm())) /
        2;
    const double dual = shrink * residuals.dot(data.modes[0].values) - shrink * shrink * residuals.squaredNorm() / 2;
    model.report.residual = residuals.norm() / std::sqrt(static_cast<double>(data.count()));
    if (primal - dual <= options.tolerance * primal || model.report.status != Status::converged) break;
    if (round >= options.max_iterations || (model.row_factors.cols() == options.max_rank && round > 20)) {
      model.report.flag(Status::iteration_limit, concat("the duality gap is still ", 1 - dual / primal,
                                                        " of the loss; raise the penalty, max_rank or max_iterations"));
      break;
    }
    // The penalty comes down by steps, which keeps the rank low on the way.
    model.ridge = std::max(penalty, std::min(model.ridge, norm) / 2);
    const Index most = std::min(options.max_rank, model.row_factors.cols() + 8);
    const SingularTriplets top =
        top_singular_triplets(workers, {data, residuals, model.row_factors, model.column_factors}, most, 1e-4, 30);
    const Index rank = (top.values.array() > model.ridge).count();
    const Vector<double> roots = (top.values.head(rank).array() - model.ridge).sqrt();
    model.row_factors = top.left.leftCols(rank) * roots.asDiagonal();
    model.column_factors = top.right.leftCols(rank) * roots.asDiagonal();
    if (rank > 0) matrix_als(workers, data, Loss::squared, 1e-9, 15, model);
  }
  model.ridge = penalty;
  return model;
}

}  // namespace detail

/// The matrix M that minimises half its squared error on the observed entries, plus `penalty` times its nuclear norm.
///
/// The problem is convex, so more true entries never hurt, and as the penalty falls it recovers an incoherent matrix of
/// low rank (Candes, Recht 2009). Each round thresholds the singular values of the residuals plus M, which is never
/// formed (Mazumder, Hastie, Tibshirani 2010), and then runs alternating least squares at that rank. `converged` means
/// that the duality gap is closed.
template <MatrixInput M>
CompletedMatrix<ScalarOf<M>> complete_nuclear(const M& observed, double penalty, const NuclearOptions& options = {}) {
  const Workers workers(options.run);
  const detail::Observations data = detail::observations_of(workers, observed);
  return detail::rescaled<ScalarOf<M>>(detail::complete_nuclear(workers, data, penalty / data.unit, options),
                                       data.unit);
}

}  // namespace latent

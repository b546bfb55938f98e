#pragma once

#include <algorithm>
#include <cmath>
#include <latent/completion/complete_nuclear.hpp>
#include <latent/completion/detail/matrix_als.hpp>
#include <latent/completion/detail/model.hpp>
#include <latent/completion/detail/observations.hpp>
#include <latent/completion/detail/observed_entries.hpp>
#include <latent/completion/detail/singular.hpp>
#include <latent/completion/detail/solve_slices.hpp>
#include <latent/completion/model.hpp>
#include <latent/core/detail/iterate.hpp>
#include <latent/linalg/detail/top_singular_triplets.hpp>
#include <utility>

namespace latent::detail {

inline LowRank complete_nuclear(const Workers& workers, const Observations& data, double penalty,
                                const NuclearOptions& options) {
  require(data.count() > 0, "no entry is observed, but some must be");
  require(penalty > 0 && std::isfinite(penalty), "penalty is ", penalty * data.unit,
          ", but must be positive and finite");
  check_between("max_rank", options.max_rank, 1, 1000, "the limit");
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_at_least("tolerance", options.tolerance, 0.0);
  LowRank model = baseline_of(workers, data, Loss::squared, Biases::none);
  model.ridge = HUGE_VAL;
  constexpr Index rounds_at_full_rank = 20;  // the gap that is left then is the rank's doing
  Report rounds;
  iterate(
      workers, {"duality gap", options.max_iterations, "raise the penalty, max_rank or max_iterations"}, rounds, [&] {
        const Vector<double> residuals = residuals_of(workers, data, model);
        const double norm = top_singular_triplets(workers, {data, residuals}, 1, options.tolerance / 4, 100).values[0];
        // The residuals, shrunk until their norm is the penalty, are feasible for the dual problem.
        const double shrink = penalty / std::max(norm, penalty);
        const double primal = (residuals.squaredNorm() +
                               penalty * (model.row_factors.squaredNorm() + model.column_factors.squaredNorm())) /
                              2;
        const double dual =
            shrink * residuals.dot(data.modes[0].values) - shrink * shrink * residuals.squaredNorm() / 2;
        model.report.residual = residuals.norm() / std::sqrt(static_cast<double>(data.count()));
        if (primal - dual <= options.tolerance * primal) return true;
        if (model.row_factors.cols() == options.max_rank && rounds.iterations > rounds_at_full_rank) {
          rounds.stop(Status::iteration_limit, "the duality gap is still ", 1 - dual / primal,
                      " of the loss; raise the penalty or max_rank");
          return true;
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
        return false;
      });
  model.report.end_like(rounds);
  model.ridge = penalty;
  return model;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
CompletedMatrix<S> complete_nuclear(ObservedEntries observed, double penalty, const NuclearOptions& options) {
  const Workers workers(options.run);
  const Observations data = observations_of(std::move(observed));
  return rescaled<S>(detail::complete_nuclear(workers, data, penalty / data.unit, options), data.unit);
}
LATENT_INSTANTIATE(complete_nuclear);

}  // namespace latent::detail::erased

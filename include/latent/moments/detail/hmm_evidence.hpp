#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/logistic.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>

namespace latent::detail {

/// The log-likelihood that rows of counts lose when their distributions are not fitted, but integrated over the best
/// Dirichlet prior about `usual`. Unlike Schwarz's charge, it is small for a rare state and for a sparse one.
inline double occam_cost(const Matrix<double>& counts, const RowVector<double>& usual) {
  constexpr double negligible = 1e-4;  // of a count
  const Vector<double> totals = row_sums(counts);
  const auto cost = [&](double strength) {
    double sum = 0;
    for (Index i = 0; i < counts.rows(); ++i) {
      sum += log_gamma(strength + totals[i]) - log_gamma(strength);
      for (Index j = 0; j < counts.cols(); ++j) {
        if (const double count = counts(i, j), prior = strength * usual[j]; count > negligible)
          sum += count * std::log(count / totals[i]) - log_gamma(prior + count) + log_gamma(prior);
      }
    }
    return sum;
  };
  // A stronger prior would make states that are all alike cost nothing.
  const Index used = std::max<Index>(1, count_above(usual, 0.01 / totals.sum()));
  double least = HUGE_VAL;
  for (double strength = static_cast<double>(used); strength > 0.05; strength /= 2)
    least = std::min(least, cost(strength));
  return least;
}

/// The log of the chance of the symbols given only the number of states, from a fitted model's expected counts and
/// log-likelihood (Cheeseman, Stutz 1996).
inline double log_evidence(const Matrix<double>& counts, double log_likelihood) {
  const Index k = counts.rows();
  const Matrix<double> emitted = counts.rightCols(counts.cols() - 1 - k);
  const RowVector<double> even = RowVector<double>::Constant(k, 1 / static_cast<double>(k));
  return log_likelihood - occam_cost(counts.col(0).transpose(), even) - occam_cost(counts.middleCols(1, k), even) -
         occam_cost(emitted, emitted.colwise().sum() / emitted.sum());
}

}  // namespace latent::detail

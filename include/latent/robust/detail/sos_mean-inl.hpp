#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/robust/detail/ellipsoid.hpp>
#include <latent/robust/detail/fourth_moment.hpp>
#include <latent/robust/detail/kept_rows.hpp>
#include <latent/robust/detail/robust_mean-inl.hpp>
#include <latent/robust/detail/spectral_filter.hpp>
#include <latent/robust/sos_mean.hpp>
#include <latent/sos/detail/quartic_basis.hpp>
#include <latent/sos/detail/sos_bounds.hpp>
#include <latent/sos/solve_quartic.hpp>
#include <vector>

namespace latent::detail {

inline SosMean<double> sos_mean(DenseReader picker, double epsilon, double max_kurtosis) {
  check_epsilon(epsilon);
  const QuarticBasis basis(picker.cols());
  if (max_kurtosis != 0) check_at_least("max_kurtosis", max_kurtosis, 1.0);
  const Workers& workers = picker.workers();
  const Index n = picker.rows();
  const Index budget = budget_of(epsilon, n, 2);
  std::vector<Index> kept = KeptRows(picker, budget).rows();
  const Matrix<double> x = all_rows(picker);
  const auto d = static_cast<double>(x.cols());
  const double limit = max_kurtosis > 0 ? max_kurtosis
                                        : 3 * gaussian_edge(x.cols() * x.cols() / 2, n) +
                                              std::pow(d + 2 * std::log(n), 2) / static_cast<double>(n);
  for (SosMeanReport report;; ++report.iterations) {
    const Matrix<double> rows = pick_rows(x, kept);
    const Ellipsoid fit = Ellipsoid::of(workers, rows);
    const Matrix<double> z = fit.whiten(workers, rows);
    const SosBound proof = solve_quartic(workers, basis, fourth_moment_form(basis, {workers, z}),
                                         {.tolerance = 0.03, .max_iterations = 300}, limit);
    const Index left = budget - (n - z.rows());
    workers.record_cancel(report);
    if (proof.bound > limit && left == 0) {
      report.flag(FindingCode::outliers, "the kurtosis is proven only to be at most ", proof.bound, ", not ", limit,
                  "; raise max_kurtosis or epsilon");
    }
    if (proof.bound <= limit || report.status != Status::converged) {
      report.kurtosis = proof.bound;
      report.passes = picker.passes();
      report.residual = 1 - static_cast<double>(z.rows()) / static_cast<double>(n);
      report.top_deviation = picker.unit() * std::sqrt(std::max(0.0, eigenpairs(fit.covariance).values[0]));
      // By Hoelder's inequality, a share t of the rows holds the mean by at most t^(3/4) times the root of a fourth
      // moment.
      const double doubt = std::max(0.0, share_in_doubt(epsilon, n, z.rows()));
      report.error_bound =
          2 * std::pow(report.kurtosis * doubt * doubt * doubt, 0.25) / (1 - doubt) * report.top_deviation;
      return {picker.origin() + picker.unit() * fit.mean, indicator(kept, n), report};
    }
    // Each row's pseudo-expectation of <z, v>^4.
    Vector<double> scores(z.rows());
    workers.for_blocks(z.rows(), 256, [&](Range some) {
      rows_in(scores, some) = quadratic_scores(basis.lift(rows_in(z, some)), proof.moments);
    });
    for (const Index place : worst_scores(scores, limit / 2, std::min(left, budget / 8 + 1))) kept[place] = -1;
    std::erase(kept, -1);
  }
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
SosMean<S> sos_mean(const DenseSource& x, double epsilon, const SosMeanOptions& options) {
  const Workers workers(options.run);
  const SosMean<double> fit = detail::sos_mean({workers, x}, epsilon, options.max_kurtosis);
  return {fit.mean.cast<S>(), fit.weights.cast<S>(), fit.report};
}
LATENT_INSTANTIATE(sos_mean);

}  // namespace latent::detail::erased

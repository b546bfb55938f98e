#pragma once

#include <algorithm>
#include <cmath>
#include <latent/robust/fourth_moment.hpp>
#include <latent/robust/robust_mean.hpp>
#include <latent/sos/sos_bounds.hpp>
#include <vector>

namespace latent {

struct SosMeanOptions {
  /// What sums of squares can prove of the clean rows' kurtosis in any direction. With 0 it is what Gaussian rows
  /// allow.
  double max_kurtosis = 0;
  Run run = {};
};

struct SosMeanReport : RobustReport {
  /// Proven for the kept rows, in every direction.
  double kurtosis = 0;
};

template <Real S>
struct SosMean {
  RowVector<S> mean = {};
  /// 1 for each row that was kept, and 0 for the others.
  Vector<S> weights = {};
  SosMeanReport report = {};
};

namespace detail {

inline SosMean<double> sos_mean(RowPicker picker, double epsilon, double max_kurtosis) {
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
    if (proof.report.status == Status::cancelled) report.absorb(proof.report);
    if (proof.bound > limit && left == 0) {
      report.flag(Status::assumption_violated, concat("the kurtosis is proven only to be at most ", proof.bound,
                                                      ", not ", limit, "; raise max_kurtosis or epsilon"));
    }
    if (proof.bound <= limit || report.status != Status::converged) {
      report.kurtosis = proof.bound;
      report.passes = picker.passes();
      report.residual = 1 - static_cast<double>(z.rows()) / static_cast<double>(n);
      report.top_deviation = picker.unit * std::sqrt(std::max(0.0, symmetric_eigen(fit.covariance).values[0]));
      // By Hoelder's inequality, a share t of the rows holds the mean by at most t^(3/4) times the root of a fourth
      // moment.
      const double doubt = std::max(0.0, share_in_doubt(epsilon, n, z.rows()));
      report.error_bound =
          2 * std::pow(report.kurtosis * doubt * doubt * doubt, 0.25) / (1 - doubt) * report.top_deviation;
      return {picker.origin + picker.unit * fit.mean, indicator(kept, n), report};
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

}  // namespace detail

/// The mean of the clean rows of X (n x d), whose covariance is unknown but whose kurtosis can be proven small by sums
/// of squares, as that of Gaussians, product distributions and their affine images can (Kothari, Steurer 2017).
///
/// In place of the paper's one large program, it filters: while no proof is found, the pseudo-expectation that stands
/// in the way names the rows to drop. The error is then O(kurtosis^(1/4) epsilon^(3/4)) deviations. Outliers that leave
/// the kurtosis small are kept, as a fifth of the rows in one cluster would. d is at most 24.
template <LocalDenseData Data>
SosMean<ScalarOf<Data>> sos_mean(const Data& x, double epsilon, const SosMeanOptions& options = {}) {
  const Workers workers(options.run);
  const SosMean<double> fit = detail::sos_mean({workers, x}, epsilon, options.max_kurtosis);
  return {fit.mean.cast<ScalarOf<Data>>(), fit.weights.cast<ScalarOf<Data>>(), fit.report};
}

}  // namespace latent

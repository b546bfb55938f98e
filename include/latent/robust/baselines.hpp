#pragma once

#include <algorithm>
#include <latent/core/top_indices.hpp>
#include <latent/robust/components.hpp>
#include <latent/robust/ellipsoid.hpp>
#include <vector>

namespace latent {

struct BaselineOptions {
  Run run = {};
};

template <Real S>
struct Centre {
  RowVector<S> mean = {};
  Report report = {};
};

namespace detail {

inline Centre<double> geometric_median(RowPicker x) {
  constexpr Index most_steps = 500;
  centre_at_median(x);
  const std::vector<Index> all = all_indices(x.rows());
  const Index d = x.cols();
  RowVector<double> centre = RowVector<double>::Zero(d);
  Report report;
  do {
    // The sum of unit vectors to the rows, that of the inverse distances, and how many rows the centre sits on.
    const Matrix<double> sums = x.sum(all, 1, d + 2, [&](Matrix<double>& rows, Index, Matrix<double>& sum) {
      rows.rowwise() -= centre;
      rows = rows.cwiseMax(-1e130).cwiseMin(1e130);
      for (Index i = 0; i < rows.rows(); ++i) {
        const double distance = rows.row(i).norm();
        if (distance > 1e-12) add_scaled(1 / distance, &rows(i, 0), sum.data(), d);
        distance > 1e-12 ? sum(0, d) += 1 / distance : sum(0, d + 1) += 1;
      }
    });
    const double pull = sums.leftCols(d).norm();
    report.residual = std::max(0.0, pull - sums(0, d + 1)) / static_cast<double>(x.place().total);
    if (report.residual <= 1e-8) break;
    centre += (1 - sums(0, d + 1) / pull) / sums(0, d) * sums.leftCols(d);
    if (++report.iterations == most_steps) report.flag(Status::iteration_limit, "the median was still moving");
    x.workers().proceed({"median", report.iterations, most_steps}, report);
  } while (report.status == Status::converged);
  report.passes = x.passes();
  return {x.origin + x.unit * centre, report};
}

inline RowVector<double> halve_dimensions(const Workers& workers, const Matrix<double>& x, Index size) {
  const Index d = x.cols();
  RowVector<double> median(d);
  for (Index j = 0; j < d; ++j) median[j] = median_of(column_of(x, j));
  if (d == 1) return median;
  const Matrix<double> near = pick_rows(x, top_indices(-(x.rowwise() - median).rowwise().norm(), size));
  const Ellipsoid fit = Ellipsoid::of(workers, near);
  const Matrix<double> top = symmetric_eigen(fit.covariance).vectors.leftCols(d / 2);
  const Matrix<double> correction = halve_dimensions(workers, product(workers, x, top), size) - multiply(fit.mean, top);
  return fit.mean + multiply(correction, top.transpose());
}

}  // namespace detail

/// The point of least total distance to the rows, by Weiszfeld's iteration as Vardi and Zhang (2000) mended it. No
/// minority can take it far, but a share epsilon can move it by epsilon sqrt(d) deviations. O(n d) a step.
template <DenseData Data>
Centre<ScalarOf<Data>> geometric_median(const Data& x, const BaselineOptions& options = {}) {
  return detail::with_workers(team_of(x), options.run, [&](const Workers& workers) -> Centre<ScalarOf<Data>> {
    const Centre<double> centre = detail::geometric_median({workers, x});
    return {centre.mean.cast<ScalarOf<Data>>(), centre.report};
  });
}

/// Lai, Rao and Vempala's (2016) mean. It drops the farthest rows, trusts the mean of the rest in their lesser half of
/// components, and recurses on the other half. For spherical Gaussians the error is O(epsilon sqrt(log d)) deviations.
/// O(n d^2 + d^3), on a copy of X; d is at most 2,048.
template <LocalDenseData Data>
Centre<ScalarOf<Data>> lai_rao_vempala_mean(const Data& x, double epsilon, const BaselineOptions& options = {}) {
  const Workers workers(options.run);
  detail::check_epsilon(epsilon);
  detail::check_between("X's number of columns", x.cols(), 1, 2048, "the limit");
  detail::RowPicker picker(workers, x);
  detail::centre_at_median(picker);
  const Index size = x.rows() - detail::budget_of(epsilon, x.rows());
  const RowVector<double> mean =
      picker.origin + picker.unit * detail::halve_dimensions(workers, detail::all_rows(picker), size);
  return {mean.cast<ScalarOf<Data>>(), {.passes = picker.passes()}};
}

}  // namespace latent

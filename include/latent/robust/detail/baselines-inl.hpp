#pragma once

#include <algorithm>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/iterate.hpp>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/robust/baselines.hpp>
#include <latent/robust/detail/ellipsoid.hpp>
#include <latent/robust/detail/kept_rows.hpp>
#include <vector>

namespace latent::detail {

inline Centre<double> geometric_median(DenseReader x) {
  constexpr Index most_steps = 500;
  centre_at_median(x);
  const std::vector<Index> all = all_indices(x.rows());
  const Index d = x.cols();
  RowVector<double> centre = RowVector<double>::Zero(d);
  Report report;
  iterate(x.workers(), {"median", most_steps, "see report.residual"}, report, [&] {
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
    if (report.residual <= 1e-8) return true;
    centre += (1 - sums(0, d + 1) / pull) / sums(0, d) * sums.leftCols(d);
    return false;
  });
  report.passes = x.passes();
  return {x.origin() + x.unit() * centre, report};
}

inline RowVector<double> halve_dimensions(const Workers& workers, const Matrix<double>& x, Index size) {
  const Index d = x.cols();
  RowVector<double> median(d);
  for (Index j = 0; j < d; ++j) median[j] = median_of(column_of(x, j));
  if (d == 1) return median;
  const Matrix<double> near = pick_rows(x, top_indices(-(x.rowwise() - median).rowwise().norm(), size));
  const Ellipsoid fit = Ellipsoid::of(workers, near);
  const Matrix<double> top = eigenpairs(fit.covariance).vectors.leftCols(d / 2);
  const Matrix<double> correction = halve_dimensions(workers, product(workers, x, top), size) - multiply(fit.mean, top);
  return fit.mean + multiply(correction, top.transpose());
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
Centre<S> geometric_median(const DenseSource& x, const BaselineOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) -> Centre<S> {
    const Centre<double> centre = detail::geometric_median({workers, x});
    return {centre.mean.cast<S>(), centre.report};
  });
}
LATENT_INSTANTIATE(geometric_median);

template <Real S>
Centre<S> lai_rao_vempala_mean(const DenseSource& x, double epsilon, const BaselineOptions& options) {
  const Workers workers(options.run);
  check_epsilon(epsilon);
  check_between("X's number of columns", x.cols(), 1, 2048, "the limit");
  DenseReader picker(workers, x);
  centre_at_median(picker);
  const Index size = x.rows() - budget_of(epsilon, x.rows());
  const RowVector<double> mean = picker.origin() + picker.unit() * halve_dimensions(workers, all_rows(picker), size);
  return {mean.cast<S>(), {.passes = picker.passes()}};
}
LATENT_INSTANTIATE(lai_rao_vempala_mean);

}  // namespace latent::detail::erased

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/reductions.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/nmf/detail/polish_nmf-inl.hpp>
#include <latent/nmf/detail/vertices.hpp>
#include <latent/nmf/model.hpp>
#include <latent/nmf/polish_nmf.hpp>
#include <latent/nmf/separable_nmf.hpp>
#include <latent/nmf/successive_projection.hpp>
#include <latent/nmf/vertices.hpp>
#include <utility>

namespace latent::detail {

/// The subspace that holds the signal, and the size of what lies outside it.
struct SignalSpace {
  Matrix<double> basis;  // d x k
  Vector<double> singular_values;
  double noise = 0;  // a row's deviation along the noise's strongest direction
  Report report;
};

inline SignalSpace signal_space(const Workers& workers, const AnyMatrix& x, Index k) {
  const Index count = std::min(k + 1, x.cols());
  const SymmetricOperator<double> gram{
      x.cols(), [&](const Matrix<double>& block) { return x.transposed_times(workers, x.times(workers, block)); }};
  const Eigenpairs<double> pairs = top_eigenpairs(workers, gram, count, {.tolerance = 1e-2});
  Vector<double> values = Vector<double>::Zero(k + 1);
  values.head(count) = pairs.values.cwiseMax(0).cwiseSqrt();
  values = (values.array() > negligible_distance(x) * values[0]).select(values, 0);
  return {pairs.vectors.leftCols(k), values, values[k] / std::sqrt(static_cast<double>(x.rows())), pairs.report};
}

/// Scaled to unit sum, nonnegative mixtures become convex ones, and a dim row's noise grows in proportion.
inline Vertices<double> pure_rows(const Workers& workers, const AnyMatrix& x, Index k, const SignalSpace& space) {
  const Matrix<double> coordinates = x.times(workers, space.basis);
  // The sums of the denoised rows, so that a row that is mostly noise counts as dim.
  const Vector<double> sums =
      product(workers, coordinates, Matrix<double>(column_sums(workers, space.basis).transpose()));
  // Zero rows have no direction. They go to the centre, with so much noise that they are chosen last.
  const Vector<double> brightness = sums.cwiseMax(1e-30 * sums.maxCoeff());
  Matrix<double> points = brightness.cwiseInverse().asDiagonal() * coordinates;
  const RowVector<double> centre = column_sums(workers, coordinates) / sums.sum();
  for (Index i = 0; i < x.rows(); ++i) {
    if (sums[i] < brightness[i]) points.row(i) = centre;
  }

  const double rounding = 1e-17 * sums.maxCoeff();
  const ProjectionOptions options{.affine = true,
                                  .smoothing = space.noise > 0 ? x.rows() : 1,
                                  .noise = std::max(space.noise, rounding) * brightness.cwiseInverse()};
  Vertices<double> found = successive_projection(workers, *any_matrix(points), k, options);

  Matrix<double> components = multiply(found.vertices, Matrix<double>(space.basis.transpose())).cwiseMax(0);
  for (Index j = 0; j < k; ++j) {
    const Index anchor = found.anchors[j];
    components.row(j) *= sums[anchor];
    if (space.noise == 0) components.row(j) = x.row(anchor);
  }
  found.vertices = std::move(components);
  found.report.passes = 1;
  return found;
}

/// The two ways in which data can fail to be separable with k components.
inline void judge_separability(NmfReport& report, Index k, Index columns, double norm) {
  const Vector<double>& values = report.singular_values;
  constexpr double least_gap = 1.1;  // white noise alone gives ratios of nearly 1
  if (values[k - 1] == 0) {
    report.flag(FindingCode::too_many_components, "X has rank ", (values.array() > 0).count(), ", below k = ", k,
                "; use a smaller k, or snpa if the components are linearly dependent");
  } else if (k > 1 && values[k - 1] < least_gap * values[k]) {
    report.flag(FindingCode::not_unique, "singular value ", k, " (", values[k - 1],
                ") does not stand out from the next (", values[k], "), so the data does not single out ", k,
                " components; try another k");
  }
  // Noise carries rows out of the components' cone by no more than its size along each of the k directions.
  // With only k columns no direction is left to measure it in, so a tenth of the weakest signal is allowed.
  const double noise = k < columns ? values[k] : values[k - 1] / 10;
  const double outside = std::pow(report.residual, 2) - std::pow(report.best_residual, 2);
  if (outside > static_cast<double>(k) * std::pow(noise / norm, 2) + 1e-10) {
    report.flag(FindingCode::misfit, "the purest rows leave a residual of ", report.residual, " where rank ", k,
                " allows ", report.best_residual, ", so some component has no pure row; the polish may still fit well");
  }
}

template <Real S>
NmfModel<S> separable_nmf(const Workers& workers, const AnyMatrix& x, Index k, const NmfOptions& options) {
  const NmfPolishOptions polish{options.max_iterations, options.tolerance};
  check_options(polish);
  check_not_empty("X", x);
  check_between("k", k, 1, std::min(x.rows(), x.cols()), "X's smaller dimension");
  x.check(workers, "X", Sign::nonnegative);
  const double norm = std::sqrt(x.squared_norms(workers).sum());
  require(norm > 1e-60 && norm < 1e60, "X's norm is ", norm, ", but must be between 1e-60 and 1e60");

  const SignalSpace space = signal_space(workers, x, k);
  Vertices<double> pure = pure_rows(workers, x, k, space);

  NmfModel<S> model{.anchors = pure.anchors};
  NmfReport& report = model.report;
  report.passes = 2;
  report.singular_values = space.singular_values;
  const double captured = space.singular_values.head(k).squaredNorm() / (norm * norm);
  report.best_residual = space.noise > 0 ? std::sqrt(std::max(0.0, 1 - captured)) : 0;
  set_components(workers, x, pure.vertices, model);
  judge_separability(report, k, x.cols(), norm);
  report.absorb(space.report);
  report.absorb(pure.report);

  workers.proceed({"pure rows", 1, 1}, report);
  if (options.polish && report.status != Status::cancelled) {
    const Report sweeps = hals(workers, x, pure.vertices, polish);
    report.absorb(sweeps);
    report.iterations = sweeps.iterations;
    set_components(workers, x, pure.vertices, model);
  }
  return model;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
NmfModel<S> separable_nmf(const AnyMatrix& x, Index k, const NmfOptions& options) {
  const Workers workers(options.run);
  return detail::separable_nmf<S>(workers, x, k, options);
}
LATENT_INSTANTIATE(separable_nmf);

}  // namespace latent::detail::erased

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/checks.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/nmf/model.hpp>
#include <latent/nmf/polish_nmf.hpp>
#include <latent/nmf/successive_projection.hpp>
#include <vector>

namespace latent {

struct NmfOptions {
  /// Follow with `polish_nmf`. That lowers the residual, but on separable data it moves away from the pure components.
  bool polish = false;
  Index max_iterations = NmfPolishOptions{}.max_iterations;
  double tolerance = NmfPolishOptions{}.tolerance;
  Run run = {};
};

namespace detail {

/// The subspace that holds the signal, and the size of what lies outside it.
struct SignalSpace {
  Matrix<double> basis;  // d x k
  Vector<double> singular_values;
  double noise = 0;  // a row's deviation along the noise's strongest direction
  Report report;
};

template <Rows View>
SignalSpace signal_space(const Workers& workers, const View& x, Index k) {
  const Index count = std::min(k + 1, x.cols());
  const Eigenpairs<double> pairs =
      top_eigenpairs(workers, gram_operator<double>(workers, x), count, {.tolerance = 1e-2});
  Vector<double> values = Vector<double>::Zero(k + 1);
  values.head(count) = pairs.values.cwiseMax(0).cwiseSqrt();
  values = (values.array() > negligible_distance<typename View::Scalar> * values[0]).select(values, 0);
  return {pairs.vectors.leftCols(k), values, values[k] / std::sqrt(static_cast<double>(x.rows())), pairs.report};
}

/// Scaled to unit sum, nonnegative mixtures become convex ones, and a dim row's noise grows in proportion.
template <Rows View>
Vertices<double> pure_rows(const Workers& workers, const View& x, Index k, const SignalSpace& space) {
  const Matrix<double> coordinates = product(workers, x, space.basis);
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
  Vertices<double> found = successive_projection(workers, points, k, options);

  Matrix<double> components = multiply(found.vertices, Matrix<double>(space.basis.transpose())).cwiseMax(0);
  for (Index j = 0; j < k; ++j) {
    const Index anchor = found.anchors[j];
    components.row(j) *= sums[anchor];
    if (space.noise == 0) components.row(j) = dense_row(x, anchor);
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
    report.flag(Status::assumption_violated,
                concat("X has rank ", (values.array() > 0).count(), ", below k = ", k,
                       "; use a smaller k, or snpa if the components are linearly dependent"));
  } else if (k > 1 && values[k - 1] < least_gap * values[k]) {
    report.flag(Status::assumption_violated,
                concat("singular value ", k, " (", values[k - 1], ") does not stand out from the next (", values[k],
                       "), so the data does not single out ", k, " components; try another k"));
  }
  // Noise carries rows out of the components' cone by no more than its size along each of the k directions.
  // With only k columns no direction is left to measure it in, so a tenth of the weakest signal is allowed.
  const double noise = k < columns ? values[k] : values[k - 1] / 10;
  const double outside = std::pow(report.residual, 2) - std::pow(report.best_residual, 2);
  if (outside > static_cast<double>(k) * std::pow(noise / norm, 2) + 1e-10) {
    report.flag(Status::assumption_violated,
                concat("the purest rows leave a residual of ", report.residual, " where rank ", k, " allows ",
                       report.best_residual, ", so some component has no pure row; the polish may still fit well"));
  }
}

template <Rows View>
NmfModel<typename View::Scalar> separable_nmf(const Workers& workers, const View& x, Index k,
                                              const NmfOptions& options) {
  const NmfPolishOptions polish{options.max_iterations, options.tolerance};
  check_options(polish);
  check_not_empty("X", x);
  check_between("k", k, 1, std::min(x.rows(), x.cols()), "X's smaller dimension");
  check_entries(workers, "X", x, Sign::nonnegative);
  const double norm = std::sqrt(squared_row_norms(workers, x).sum());
  require(norm > 1e-60 && norm < 1e60, "X's norm is ", norm, ", but must be between 1e-60 and 1e60");

  const SignalSpace space = signal_space(workers, x, k);
  Vertices<double> pure = pure_rows(workers, x, k, space);

  NmfModel<typename View::Scalar> model{.anchors = pure.anchors};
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

}  // namespace detail

/// Factors a nonnegative X (n x d, dense or sparse) as W H, with W n x k and H k x d nonnegative.
///
/// Assumes separability: H's rows are independent, and each occurs pure, at any brightness, among X's rows. The rows
/// are reduced to their top k singular directions and scaled to unit sum; affine successive projection finds the pure
/// ones; nonnegative least squares gives W. Without noise this is exact (Arora, Ge, Kannan, Moitra 2012; Gillis,
/// Vavasis 2014). With noise, each component is the denoised mean of the rows within noise of the purest, a heuristic
/// that takes the noise level from singular value k + 1. Costs a few products of O(k nonzeros), in O((n + d) k) memory.
template <MatrixInput M>
NmfModel<ScalarOf<M>> separable_nmf(const M& x, Index k, const NmfOptions& options = {}) {
  const Workers workers(options.run);
  return detail::separable_nmf(workers, rows_of(x).view(), k, options);
}

}  // namespace latent

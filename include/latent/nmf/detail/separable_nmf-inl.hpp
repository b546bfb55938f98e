#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/quantile.hpp>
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
#include <string>
#include <utility>
#include <vector>

namespace latent::detail {

/// The subspace that holds the signal, and the size of what lies outside it.
struct SignalSpace {
  Matrix<double> basis;  // d x k
  /// The top k + 2, of the rows in their units.
  Vector<double> singular_values;
  Vector<double> row_units;
  /// The norm of what lies outside, in those units.
  double rest = 0;
  Report report;
};

inline SignalSpace signal_space(const Workers& workers, const AnyMatrix& x, Index k, const Vector<double>& squares,
                                const Vector<double>& row_units) {
  const Index count = std::min(k + 2, x.cols());
  const Vector<double> weights = row_units.cwiseAbs2().cwiseInverse();
  const SymmetricOperator<double> gram{x.cols(), [&](const Matrix<double>& block) {
                                         return x.transposed_times(workers,
                                                                   scaled_rows(x.times(workers, block), weights));
                                       }};
  const Eigenpairs<double> pairs = top_eigenpairs(workers, gram, count, {.tolerance = 1e-2});
  Vector<double> values = Vector<double>::Zero(k + 2);
  values.head(count) = pairs.values.cwiseMax(0).cwiseSqrt();
  values = (values.array() > negligible_distance(x) * values[0]).select(values, 0);
  const double rest = values[k] > 0 ? std::sqrt(positive_part(squares.dot(weights) - values.head(k).squaredNorm())) : 0;
  return {pairs.vectors.leftCols(k), values, row_units, rest, pairs.report};
}

/// Each row's distance from the subspace measures its own noise, which is far less in a dark row if it is relative. If
/// the rows differ in that, the subspace is found again with each in its own unit.
inline SignalSpace with_even_noise(const Workers& workers, const AnyMatrix& x, const Vector<double>& squares,
                                   const SignalSpace& space) {
  constexpr double shared = 0.1;  // of the median square, as a row may lie in the subspace by chance
  constexpr double even = 4;      // as a ratio of squares; less is not worth the passes
  if (space.rest == 0) return space;
  const Matrix<double> coordinates = x.times(workers, space.basis);
  Vector<double> outside = (squares - row_dots(coordinates, coordinates)).cwiseMax(0);
  outside.array() +=
      shared * median_of({outside.begin(), outside.end()}) + 1e-6 * outside.mean() + 1e-16 * squares.mean();
  if (outside.maxCoeff() < even * outside.minCoeff()) return space;
  SignalSpace refined = signal_space(workers, x, space.basis.cols(), squares, outside.cwiseSqrt());
  refined.report.passes += 1 + space.report.passes;
  return refined;
}

/// Each row's deviation along one direction of the subspace. Singular value k + 1 gives it for white noise. The
/// variation of real materials falls off from one direction to the next, and is extrapolated back into the subspace.
inline Vector<double> row_noise(const SignalSpace& space) {
  constexpr double steepest = 2.5;  // more is likelier to be a further component
  const Index k = space.basis.cols();
  const Vector<double>& values = space.singular_values;
  const double growth = values[k + 1] > 0 ? std::min(squared(values[k] / values[k + 1]), steepest) : 1;
  return growth * values[k] / std::sqrt(static_cast<double>(space.row_units.size())) * space.row_units;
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
                                  .smoothing = space.rest > 0 ? x.rows() : 1,
                                  .noise = row_noise(space).cwiseMax(rounding).cwiseQuotient(brightness)};
  Vertices<double> found = successive_projection(workers, *any_matrix(points), k, options);

  Matrix<double> components = multiply(found.vertices, Matrix<double>(space.basis.transpose())).cwiseMax(0);
  for (Index j = 0; j < k; ++j) {
    const Index anchor = found.anchors[j];
    components.row(j) *= sums[anchor];
    if (space.rest == 0) components.row(j) = x.row(anchor);
  }
  found.vertices = std::move(components);
  found.report.passes = 1;
  return found;
}

/// The two ways in which data can fail to be separable with k components.
inline void judge_separability(const SignalSpace& space, const Vector<double>& squares,
                               const std::vector<Index>& anchors, NmfReport& report) {
  const Index k = space.basis.cols();
  const auto n = static_cast<double>(space.row_units.size());
  const auto d = static_cast<double>(space.basis.rows());
  const Vector<double>& values = space.singular_values;
  constexpr double least_gap = 1.1;  // white noise alone gives ratios of nearly 1
  if (values[k - 1] == 0) {
    report.flag(FindingCode::too_many_components, "X has rank ", (values.array() > 0).count(), ", below k = ", k,
                "; use a smaller k, or snpa if the components are linearly dependent");
  } else if (k > 1 && values[k - 1] < least_gap * values[k]) {
    constexpr double nearly_white = 1.3;  // times the edge that white noise of that norm has (Marchenko, Pastur 1967)
    const double edge =
        space.rest * (inverse_root(n - static_cast<double>(k)) + inverse_root(d - static_cast<double>(k)));
    const std::string cause = concat("singular value ", k, " does not stand out from the next");
    if (values[k] < nearly_white * edge) {
      report.flag(FindingCode::too_many_components, cause, ", which is noise; use a smaller k");
    } else {
      report.note(FindingCode::not_unique, cause, ", so other choices of k are as natural");
    }
  }
  // Noise carries rows out of the components' cone by no more than its size along each of the k directions.
  // With only k columns no direction is left to measure it in, so a tenth of the weakest signal is allowed.
  // An anchor's own noise also turns the cone, by which the brightest rows lose most.
  const Vector<double> deviations = row_noise(space);
  const double noise = static_cast<double>(k) < d ? deviations.norm() : report.singular_values[k - 1] / 10;
  const double turn =
      sum_over(k, [&](Index j) { return squared(deviations[anchors[j]]) / (squares[anchors[j]] + 1e-300); });
  const double outside = squared(report.residual) - squared(report.best_residual);
  if (outside > std::max(static_cast<double>(k) * squared(noise) / squares.sum(), turn) + 1e-10) {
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
  const Vector<double> squares = x.squared_norms(workers);
  const double norm = std::sqrt(squares.sum());
  require(norm > 1e-60 && norm < 1e60, "X's norm is ", norm, ", but must be between 1e-60 and 1e60");

  const SignalSpace plain = signal_space(workers, x, k, squares, Vector<double>::Ones(x.rows()));
  const SignalSpace space = with_even_noise(workers, x, squares, plain);
  Vertices<double> pure = pure_rows(workers, x, k, space);

  NmfModel<S> model{.anchors = pure.anchors};
  NmfReport& report = model.report;
  report.passes = 2;
  report.singular_values = plain.singular_values.head(k + 1);
  report.best_residual = plain.rest / norm;
  set_components(workers, x, pure.vertices, model);
  judge_separability(space, squares, pure.anchors, report);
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

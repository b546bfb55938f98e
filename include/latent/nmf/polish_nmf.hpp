#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/checks.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/nnls.hpp>
#include <latent/linalg/products.hpp>
#include <latent/nmf/model.hpp>

namespace latent {

struct NmfPolishOptions {
  Index max_iterations = 500;
  /// Stop when a sweep moves H by less than this share of |H|.
  double tolerance = 1e-4;
  Run run = {};
};

namespace detail {

inline void check_options(const NmfPolishOptions& options) {
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_at_least("tolerance", options.tolerance, 0.0);
}

/// Coordinate descent on |X - F B|^2 over F >= 0, given B B' and X B'. The products are the dear part, so each is used
/// for several sweeps (Gillis, Glineur 2012).
inline void descend_coordinates(const Workers& workers, const Matrix<double>& g, const Matrix<double>& overlaps,
                                Matrix<double>& factor) {
  constexpr int sweeps = 3;
  workers.for_blocks(factor.rows(), 256, [&](Range rows) {
    for (Index i = rows.begin; i < rows.end; ++i) {
      auto f = factor.row(i);
      for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (Index j = 0; j < g.rows(); ++j) {
          if (g(j, j) > 0) f[j] = std::max(0.0, f[j] + (overlaps(i, j) - g.row(j).dot(f)) / g(j, j));
        }
      }
    }
  });
}

/// Improves the components H in place.
template <Rows View>
Report hals(const Workers& workers, const View& x, Matrix<double>& h, const NmfPolishOptions& options) {
  Matrix<double> w = nnls(workers, x, h);
  Matrix<double> columns = h.transpose();
  Report report{.passes = 1};
  while (true) {
    const Matrix<double> before = columns;
    descend_coordinates(workers, gram(workers, w), transposed_product(workers, x, w), columns);
    descend_coordinates(workers, gram(workers, columns), product(workers, x, columns), w);
    ++report.iterations;
    report.passes += 2;

    if ((columns - before).norm() <= options.tolerance * columns.norm()) break;
    if (report.iterations == options.max_iterations) {
      report.flag(Status::iteration_limit, "the components were still moving; raise max_iterations");
      break;
    }
    if (!workers.proceed({"polish", report.iterations, options.max_iterations}, report)) break;
  }
  h = columns.transpose();
  return report;
}

/// Completes a model from its components: the best weights, and the residual that they leave.
template <Real S, Rows View>
void set_components(const Workers& workers, const View& x, const Matrix<double>& h, NmfModel<S>& model) {
  const Matrix<double> w = nnls(workers, x, h);
  model.components = h.cast<S>();
  model.weights = w.cast<S>();
  model.report.residual = relative_residual(workers, x, w, h);
  model.report.passes += 3;
}

}  // namespace detail

/// Lowers |X - W H| from the components of `start`, which may have been fitted to other rows (a warm start).
///
/// X is n x d and nonnegative. Hierarchical alternating least squares (Cichocki, Phan 2009) never raises the residual,
/// but finds a local minimum only, and the components need no longer be pure rows: `anchors` become the rows in which
/// each component has the largest weight. A sweep costs O(k nonzeros + (n + d) k^2).
template <MatrixInput M, Real S>
NmfModel<S> polish_nmf(const M& x, const NmfModel<S>& start, const NmfPolishOptions& options = {}) {
  const Workers workers(options.run);
  const auto source = rows_of(x);
  Matrix<double> h = start.components.template cast<double>();
  detail::check_options(options);
  detail::check_not_empty("X", source);
  detail::check_not_empty("components", h);
  detail::check_columns("X", source.cols(), "the components", h.cols());
  detail::check_entries(workers, "components", h, detail::Sign::nonnegative);
  detail::check_entries(workers, "X", source.view(), detail::Sign::nonnegative);

  NmfModel<S> model{.report = {detail::hals(workers, source.view(), h, options)}};
  detail::set_components(workers, source.view(), h, model);
  for (const auto& column : model.weights.colwise()) column.maxCoeff(&model.anchors.emplace_back());
  return model;
}

}  // namespace latent

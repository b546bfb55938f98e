#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/iterate.hpp>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/linalg/nnls.hpp>
#include <latent/linalg/products.hpp>
#include <latent/nmf/model.hpp>
#include <latent/nmf/polish_nmf.hpp>

namespace latent::detail {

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
inline Report hals(const Workers& workers, const AnyMatrix& x, Matrix<double>& h, const NmfPolishOptions& options) {
  Matrix<double> w = nnls(workers, x, h);
  Matrix<double> columns = h.transpose();
  Report report{.passes = 1};
  iterate(workers, {"polish", options.max_iterations}, report, [&] {
    const Matrix<double> before = columns;
    descend_coordinates(workers, gram(workers, w), x.transposed_times(workers, w), columns);
    descend_coordinates(workers, gram(workers, columns), x.times(workers, columns), w);
    report.passes += 2;
    return (columns - before).norm() <= options.tolerance * columns.norm();
  });
  h = columns.transpose();
  return report;
}

/// Completes a model from its components: the best weights, and the residual that they leave.
template <Real S>
void set_components(const Workers& workers, const AnyMatrix& x, const Matrix<double>& h, NmfModel<S>& model) {
  const Matrix<double> w = nnls(workers, x, h);
  model.components = h.cast<S>();
  model.weights = w.cast<S>();
  const double total = x.squared_norms(workers).sum();
  model.report.residual = total > 0 ? std::sqrt(positive_part(x.misfit(workers, w, h)) / total) : 0;
  model.report.passes += 3;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
NmfModel<S> polish_nmf(const AnyMatrix& x, const NmfModel<S>& start, const NmfPolishOptions& options) {
  const Workers workers(options.run);
  Matrix<double> h = start.components.template cast<double>();
  check_options(options);
  check_not_empty("X", x);
  check_not_empty("components", h);
  check_columns("X", x.cols(), "the components", h.cols());
  check_entries(workers, "components", h, Sign::nonnegative);
  x.check(workers, "X", Sign::nonnegative);

  NmfModel<S> model{.report = {hals(workers, x, h, options)}};
  set_components(workers, x, h, model);
  for (const auto& column : model.weights.colwise()) column.maxCoeff(&model.anchors.emplace_back());
  return model;
}
LATENT_INSTANTIATE(polish_nmf);

}  // namespace latent::detail::erased

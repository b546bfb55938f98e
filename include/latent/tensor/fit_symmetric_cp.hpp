#pragma once

#include <cmath>
#include <latent/core/workers.hpp>
#include <latent/linalg/accelerate.hpp>
#include <latent/tensor/checks.hpp>
#include <latent/tensor/fit_cp.hpp>

namespace latent {

struct SymmetricCpOptions {
  /// Without it the start is returned, with its best weights.
  bool polish = true;
  Index max_iterations = 1000;
  /// Stop when a step promises to lower |T - model|^2 by less than this share of it.
  double tolerance = 1e-8;
  Run run = {};
};

namespace detail {

/// The mean of a general model's factors, with their columns turned the same way.
inline Matrix<double> common_factor(const Cp& model) {
  Matrix<double> sum = model.factors[0];
  for (const Matrix<double>& factor : std::span(model.factors).subspan(1))
    sum += factor * column_dots(sum, factor).cwiseSign().asDiagonal();
  normalize_columns(sum);
  return sum;
}

/// Lowers |T - model| over symmetric models, from the columns of `factor`.
///
/// The weights are solved for exactly. ALS would move one mode's factor as if the others stood still; here all modes
/// move at once, so they go only a share of that way. A share below 2 / order is stable, and extrapolation restores the
/// speed.
inline Cp symmetric_als(const CpTarget& target, const Matrix<double>& factor, const AlsOptions& options) {
  const Index order = std::ssize(target.shape);
  Cp trial{{}, Factors(order, factor)};
  Cp best;
  double loss = 0;
  double best_loss = 0;
  const auto take_step = [&](const Vector<double>& x) {
    Matrix<double> a = Matrix<double>::Map(x.data(), factor.rows(), factor.cols());
    normalize_columns(a);
    std::ranges::fill(trial.factors, a);
    const Matrix<double> cosines = multiply(a.transpose(), a);
    Matrix<double> g = cosines;
    for (Index power = 2; power < order; ++power) g.array() *= cosines.array();
    const Matrix<double> mttkrp = target.mttkrp(trial.factors, 0);
    const Vector<double> overlaps = column_dots(mttkrp, a);
    trial.weights = divide_by_gram(overlaps.transpose(), g.cwiseProduct(cosines)).transpose();
    loss = 1 - trial.weights.dot(overlaps) / target.squared_norm;

    const Matrix<double> loadings = a * trial.weights.asDiagonal();
    Matrix<double> slope = mttkrp;
    add_product(slope, -1, loadings, g);
    g.diagonal().array() += std::max(1e-12, target.epsilon);
    const Matrix<double> change = divide_by_gram(slope, g);
    Matrix<double> moved =
        (loadings + 1.4 / static_cast<double>(order) * change) * trial.weights.cwiseSign().asDiagonal();
    moved += std::numeric_limits<double>::min() * a;  // a component of weight zero keeps its direction
    normalize_columns(moved);
    const Improvement step{
        .gain = change.cwiseProduct(slope).sum(), .shift = slope.squaredNorm(), .size = mttkrp.squaredNorm()};
    return Step{moved.reshaped<Eigen::RowMajor>(), loss, step.gain, has_settled(target, step, loss, options)};
  };
  const Report run = accelerate(target.workers, factor.reshaped<Eigen::RowMajor>(),
                                {options.stage, options.max_iterations, target.loss_rounding()}, take_step, [&] {
                                  best = trial;
                                  best_loss = loss;
                                });
  best.report = {run};
  best.report.passes = run.iterations;
  best.report.residual = relative_residual(target, best, best_loss);
  return best;
}

inline Cp fit_symmetric_cp(const CpTarget& target, Index k, const SymmetricCpOptions& options) {
  check_rank(k);
  AlsOptions polish = checked_als_options({.max_iterations = options.max_iterations, .tolerance = options.tolerance});
  if (!options.polish) polish.least_gain = std::numeric_limits<double>::infinity();
  const Index d = target.shape[0];
  const Index order = std::ssize(target.shape);
  Cp model{{}, {Matrix<double>(d, 0)}};
  if (target.squared_norm > 0) {
    Random random(target.workers.run().seed);
    const auto rank = static_cast<Index>(std::min(static_cast<double>(k), symmetric_capacity(d, order, k).entries));
    const Cp start = cp_start(target, rank, symmetric_capacity(d, order, rank), random);
    if (start.report.status == Status::cancelled) polish.max_iterations = 1;
    model = symmetric_als(target, common_factor(start), polish);
    model.report.start = start.report.start;
    model.report.absorb(start.report);
  }
  model = in_symmetric_form(model, k, order);
  diagnose(target, symmetric_capacity(d, order, k), model);
  return model;
}

}  // namespace detail

/// The symmetric CP model of rank k for a dense symmetric tensor of any order from 3. Components need not be
/// orthogonal.
///
/// It starts as `fit_cp` does: by Jennrich's algorithm up to rank d, and at order 4 by the subspace power method on the
/// d^2 x d^2 flattening up to rank d (d - 1) / 2. Both are exact for a generic tensor without noise. The polish is a
/// damped symmetric ALS, at 2 k size(T) operations a step.
template <DenseTensorInput T>
SymmetricCpModel<ScalarOf<T>> fit_symmetric_cp(const T& tensor, Index k, const SymmetricCpOptions& options = {}) {
  using S = ScalarOf<T>;
  const Workers workers(options.run);
  detail::check_shape(tensor_view(tensor).shape(), 3);
  const detail::DenseTarget<S> target(workers, detail::real_tensor(tensor));
  detail::check_symmetric(target.view(), target.squared_norm);
  return detail::cast_symmetric_model<S>(detail::fit_symmetric_cp(target, k, options));
}

}  // namespace latent

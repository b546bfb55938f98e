#pragma once

#include <algorithm>
#include <functional>
#include <latent/linalg/accelerate.hpp>
#include <latent/linalg/solve.hpp>
#include <latent/tensor/als.hpp>

namespace latent::detail {

/// Maps U to the columns T(I, u, ..., u).
using TensorAction = std::function<Matrix<double>(const Matrix<double>&)>;

/// Lowers |T - model| over symmetric models, from the columns of `factor`.
///
/// The weights are solved for exactly. ALS would move one mode's factor as if the others stood still; here all modes
/// move at once, so they go only a share of that way. A share below 2 / order is stable, and extrapolation restores the
/// speed.
inline Cp symmetric_als(const Workers& workers, const TensorFacts& target, const TensorAction& apply,
                        const Matrix<double>& factor, const AlsOptions& options) {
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
    const Matrix<double> mttkrp = apply(a);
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
  const Report run = accelerate(workers, factor.reshaped<Eigen::RowMajor>(),
                                {options.stage, options.max_iterations, target.loss_rounding()}, take_step, [&] {
                                  best = trial;
                                  best_loss = loss;
                                });
  best.report = {run};
  best.report.passes = run.iterations;
  best.report.residual = std::sqrt(std::max(best_loss, 0.0));
  return best;
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <latent/linalg/detail/accelerate.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/tensor/detail/als.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/target.hpp>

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
    for (Index power = 2; power < order; ++power) multiply_entries(g, cosines);
    const Matrix<double> mttkrp = apply(a);
    const Vector<double> overlaps = column_dots(mttkrp, a);
    trial.weights = divide_by_gram(overlaps.transpose(), g.cwiseProduct(cosines)).transpose();
    loss = 1 - trial.weights.dot(overlaps) / target.squared_norm;

    const Matrix<double> loadings = scaled_columns(a, trial.weights);
    Matrix<double> slope = mttkrp;
    add_product(slope, -1, loadings, g);
    add_to_diagonal(g, std::max(1e-12, target.epsilon));
    const Matrix<double> change = divide_by_gram(slope, g);
    Matrix<double> moved = tabulate(a.rows(), a.cols(), [&](Index i, Index r) {
      // A component of weight zero keeps its direction.
      if (trial.weights[r] == 0) return a(i, r);
      return sign_of(trial.weights[r]) * (loadings(i, r) + 1.4 / static_cast<double>(order) * change(i, r));
    });
    normalize_columns(moved);
    const Improvement step{
        .gain = inner_product(change, slope), .shift = slope.squaredNorm(), .size = mttkrp.squaredNorm()};
    return Step{flattened(moved), loss, step.gain, has_settled(target, step, loss, options)};
  };
  const Report run = accelerate(workers, flattened(factor),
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

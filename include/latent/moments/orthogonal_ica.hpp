#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/row_passes.hpp>
#include <latent/moments/sample_moments.hpp>
#include <latent/tensor/symmetric_als.hpp>

/// Without noise, white rows are a rotation of the sources. These stages find that rotation, and test for it.
namespace latent::detail {

/// The nearest matrix with orthonormal columns, U (U' U)^(-1/2).
inline Matrix<double> nearest_orthonormal(const Matrix<double>& u) {
  const Eigenpairs<double> pairs = symmetric_eigen(multiply(u.transpose(), u));
  const Vector<double> scales = pairs.values.cwiseMax(1e-24 * pairs.values[0] + 1e-300).array().rsqrt();
  return multiply(multiply(u, Matrix<double>(pairs.vectors * scales.asDiagonal())), pairs.vectors.transpose());
}

/// Repeats U <- the orthonormal matrix nearest to step(U), until no column that matters turns by `tolerance`. A column
/// whose own step is below `negligible` is Gaussian, and would wander for ever.
inline Cp rotate_to_fixed_point(const Workers& workers, const TensorAction& step, Matrix<double> u,
                                const AlsOptions& options, double negligible) {
  Cp fit;
  while (true) {
    Matrix<double> image = step(u);
    fit.weights = column_dots(image, u);
    const Vector<double> signs = fit.weights.unaryExpr([](double weight) { return weight < 0 ? -1.0 : 1.0; });
    // A trace of U itself keeps a column whose image vanishes. Later, more of it damps a cycle.
    const double damping = (fit.report.iterations < 30 ? 1e-6 : 0.1) * fit.weights.cwiseAbs().maxCoeff() + 1e-100;
    const Matrix<double> moves = nearest_orthonormal(image * signs.asDiagonal() + damping * u) - u;
    u += moves;
    fit.report.residual =
        std::sqrt((fit.weights.array().abs() > negligible).select(column_dots(moves, moves), 0).maxCoeff());
    const bool may_stop = ++fit.report.iterations >= 10 || fit.weights.cwiseAbs().minCoeff() > negligible;
    if (workers.team().agreed(may_stop && fit.report.residual <= options.tolerance)) break;
    if (fit.report.iterations >= options.max_iterations) {
      fit.report.flag(Status::iteration_limit, "the components were still turning; raise max_iterations");
      break;
    }
    if (!workers.proceed({options.stage, fit.report.iterations, options.max_iterations}, fit.report)) break;
  }
  fit.factors = {std::move(u)};
  return fit;
}

/// FastICA's step (Hyvarinen 1999), E[y tanh(u . y)] - E[tanh'(u . y)] u. Its score grows more slowly than a cube, so
/// it is less noisy than the cumulant's.
inline Matrix<double> tanh_step(const RowPasses& rows, const Sphering& sphering, const Matrix<double>& u) {
  const Index d = rows.cols();
  const Matrix<double> directions = multiply(sphering.map, u).transpose();
  const Matrix<double> sums = rows.mean(d + 1, u.cols(), [&](const RowBlock& block, Matrix<double>& sum) {
    const Matrix<double> scores = 1 - 2 / ((2 * multiply(directions, block.x).array().min(20).max(-20)).exp() + 1);
    const Matrix<double> counted = weighted(scores, block.weights);
    add_product(sum.topRows(d), 1, block.x, counted.transpose());
    sum.row(d) += counted.cwiseProduct(scores).rowwise().sum().transpose();
  });
  return sphering(sums.topRows(d)) - u * (1 - sums.row(d).array()).matrix().asDiagonal();
}

/// How far the mixing directions are from orthogonal, as the mean square of their cosines over those of sampling error.
///
/// With y = U' x, the cosine of directions i and j is about C(i, j, j, j) / C(j, j, j, j) + C(j, i, i, i) / C(i, i, i,
/// i); an error in the rotation cancels from the sum. Its error is judged from stretches of the rows, which may be a
/// time series.
inline double obliqueness(const RowPasses& rows, const Sphering& sphering, const Cp& rotation) {
  constexpr Index stretches = 24;
  const Index k = rotation.weights.size();
  const Matrix<double> directions = multiply(sphering.map, rotation.factors[0]).transpose();
  const Matrix<double> sums = rows.mean(stretches * k, k, [&](const RowBlock& block, Matrix<double>& sum) {
    const Matrix<double> y = multiply(directions, block.x);
    const Matrix<double> cubes = weighted(y.array() * (y.array().square() - 3), block.weights);
    const Index first = rows.place().first + block.first;
    for (Index i = 0, count = 0; i < y.cols(); i += count) {
      const Index stretch = (first + i) * stretches / rows.place().total;
      count = std::min(y.cols() - i, divide_up((stretch + 1) * rows.place().total, stretches) - first - i);
      add_product(sum.middleRows(stretch * k, k), 1, y.middleCols(i, count), cubes.middleCols(i, count).transpose());
    }
  });
  double total = 0;
  for (Index i = 0; i < k; ++i) {
    for (Index j = 0; j < i; ++j) {
      Eigen::ArrayXd parts(stretches);
      for (Index s = 0; s < stretches; ++s)
        parts[s] = rotation.weights[i] * sums(s * k + i, j) + rotation.weights[j] * sums(s * k + j, i);
      total += std::pow(parts.sum(), 2) / ((parts - parts.mean()).square().sum() + 1e-300);
    }
  }
  return k > 1 ? 2 * total / static_cast<double>(k * (k - 1)) : 0;
}

}  // namespace latent::detail

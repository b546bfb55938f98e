#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/iterate.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/spare_matrices.hpp>
#include <latent/linalg/detail/weighted_products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/moments/detail/sample_moments.hpp>
#include <latent/tensor/detail/als.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/symmetric_als.hpp>
#include <utility>

/// Without noise, white rows are a rotation of the sources. These stages find that rotation, and test for it.
namespace latent::detail {

/// The nearest matrix with orthonormal columns, U (U' U)^(-1/2).
inline Matrix<double> nearest_orthonormal(const Matrix<double>& u) {
  const Eigenpairs<double> pairs = eigenpairs(multiply(u.transpose(), u));
  const Vector<double> scales = entrywise(
      pairs.values, [&](double value) { return inverse_root(std::max(value, 1e-24 * pairs.values[0] + 1e-300)); });
  return multiply(multiply(u, scaled_columns(pairs.vectors, scales)), pairs.vectors.transpose());
}

/// Repeats U <- the orthonormal matrix nearest to step(U), until no column that matters turns by `tolerance`. A column
/// whose own step is below `negligible` is Gaussian, and would wander for ever.
inline Cp rotate_to_fixed_point(const Workers& workers, const TensorAction& step, Matrix<double> u,
                                const AlsOptions& options, double negligible) {
  Cp fit;
  iterate(workers, {options.stage, options.max_iterations}, fit.report, [&] {
    Matrix<double> image = step(u);
    fit.weights = column_dots(image, u);
    const Vector<double> signs = entrywise(fit.weights, [](double weight) { return weight < 0 ? -1.0 : 1.0; });
    // A trace of U itself keeps a column whose image vanishes. Later, more of it damps a cycle.
    const double damping = (fit.report.iterations <= 30 ? 1e-6 : 0.1) * largest_size(fit.weights) + 1e-100;
    image = scaled_columns(std::move(image), signs);
    add_scaled(damping, u.data(), image.data(), u.size());
    const Matrix<double> moves = nearest_orthonormal(image) - u;
    u += moves;
    const RowVector<double> squares = squared_lengths(moves);
    fit.report.residual = largest_size(
        tabulate(u.cols(), [&](Index r) { return std::abs(fit.weights[r]) > negligible ? std::sqrt(squares[r]) : 0; }));
    const bool may_stop = fit.report.iterations >= 10 || fit.weights.cwiseAbs().minCoeff() > negligible;
    return may_stop && fit.report.residual <= options.tolerance;
  });
  fit.factors = {std::move(u)};
  return fit;
}

/// Turns each entry y into tanh y, by Lambert's continued fraction, within 1e-4. Any odd score has the sources as a
/// fixed point.
inline void apply_tanh(Matrix<double>& scores) {
  const auto tanh = [](const auto& unbounded) LATENT_INLINE {
    const auto y = larger(smaller(unbounded, 4.97), -4.97);
    const auto s = square(y);
    return y * (135135 + s * (17325 + s * (378 + s))) / (135135 + s * (62370 + s * (3150 + 28 * s)));
  };
  set_row(scores.data(), scores.size(), tanh, scores.data());
}

/// FastICA's step (Hyvarinen 1999), E[y tanh(u . y)] - E[tanh'(u . y)] u. Its score grows more slowly than a cube, so
/// it is less noisy than the cumulant's.
inline Matrix<double> tanh_step(const DenseReader& rows, const Whitening<double>& whitening, const Matrix<double>& u) {
  const Index d = rows.cols();
  const Matrix<double> directions = multiply(whitening.map, u).transpose();
  const Matrix<double> sums = rows.mean(d + 1, u.cols(), [&](const RowBlock& block, Matrix<double>& sum) {
    Matrix<double> scores = multiply(directions, block.x);
    apply_tanh(scores);
    add_weighted_products(strided<double>(sum).corner(0, 0, d, u.cols()), block.x, block.weights.data(), scores);
    multiply_entries(scores, scores);
    sum.row(d) += times_vector(scores, block.weights);
    recycle(scores);
  });
  return whitened(whitening, sums.topRows(d)) -
         scaled_columns(u, tabulate(u.cols(), [&](Index r) { return 1 - sums(d, r); }));
}

/// How far the mixing directions are from orthogonal, as the mean square of their cosines over those of sampling error.
///
/// With y = U' x, the cosine of directions i and j is about C(i, j, j, j) / C(j, j, j, j) + C(j, i, i, i) / C(i, i, i,
/// i); an error in the rotation cancels from the sum. Its error is judged from stretches of the rows, which may be a
/// time series.
inline double obliqueness(const DenseReader& rows, const Whitening<double>& whitening, const Cp& rotation) {
  constexpr Index stretches = 24;
  const Index k = rotation.weights.size();
  const Matrix<double> directions = multiply(whitening.map, rotation.factors[0]).transpose();
  const Matrix<double> sums = rows.mean(stretches * k, k, [&](const RowBlock& block, Matrix<double>& sum) {
    Matrix<double> y = multiply(directions, block.x);
    Matrix<double> cubes = scratch_matrix(k, y.cols());
    set_row(cubes.data(), y.size(), [](const auto& own) LATENT_INLINE { return own * (square(own) - 3); }, y.data());
    const Index first = rows.place().first + block.first;
    for (Index i = 0, count = 0; i < y.cols(); i += count) {
      const Index stretch = (first + i) * stretches / rows.place().total;
      count = std::min(y.cols() - i, divide_up((stretch + 1) * rows.place().total, stretches) - first - i);
      add_weighted_products(strided<double>(sum).corner(stretch * k, 0, k, k),
                            strided<const double>(y).corner(0, i, k, count), &block.weights[i],
                            strided<const double>(cubes).corner(0, i, k, count));
    }
    recycle(y, cubes);
  });
  double total = 0;
  for (Index i = 0; i < k; ++i) {
    for (Index j = 0; j < i; ++j) {
      const auto part = [&](Index s) {
        return rotation.weights[i] * sums(s * k + i, j) + rotation.weights[j] * sums(s * k + j, i);
      };
      const double sum = sum_over(stretches, part);
      total +=
          squared(sum) / (sum_over(stretches, [&](Index s) { return squared(part(s) - sum / stretches); }) + 1e-300);
    }
  }
  return k > 1 ? 2 * total / static_cast<double>(k * (k - 1)) : 0;
}

}  // namespace latent::detail

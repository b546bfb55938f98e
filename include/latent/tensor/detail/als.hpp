#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/accelerate.hpp>
#include <latent/linalg/detail/active_set.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/linalg/products.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/target.hpp>
#include <limits>
#include <string_view>
#include <utility>

namespace latent::detail {

struct AlsOptions {
  bool nonnegative = false;
  Index max_iterations = 0;
  double tolerance = 0;
  /// As a share of |T|^2. It spares a stage that another follows from going to full precision.
  double least_gain = 0;
  std::string_view stage = "polish";
};

struct Constraints {
  bool nonnegative = false;
  /// Adds this much of the squared weights to |T - model|^2; but see `ridges_of`.
  double ridge = 0;
};

/// What an update of a factor leaves of |T - model|^2, beside |T|^2, and what it gained.
struct Improvement {
  double explained = 0;
  double gain = 0;
  /// The squared change in the two sides of the normal equations, and their squared size.
  double shift = 0;
  double size = 0;

  void operator+=(const Improvement& other) {
    explained += other.explained;
    gain += other.gain;
    shift += other.shift;
    size += other.size;
  }
};

/// The sum of term(rows, their Gram matrix) over blocks of a factor's rows.
template <std::invocable<Range, const Matrix<double>&> Term>
auto sum_over_rows(const CpTarget& target, const Factors& factors, Index mode, const Term& term) {
  const Index k = factors[0].cols();
  const Matrix<double> grams = target.row_grams(factors, mode);
  const auto gram = [&](Index i) { return Matrix<double>(Matrix<double>::Map(row_of(grams, i), k, k)); };
  return target.workers.sum_blocks(target.shape[mode], grams.rows() == 1 ? 256 : 32, [&](Range rows) {
    if (grams.rows() == 1) return term(rows, gram(0));
    auto sum = term({rows.begin, rows.begin + 1}, gram(rows.begin));
    for (Index i = rows.begin + 1; i < rows.end; ++i) sum += term({i, i + 1}, gram(i));
    return sum;
  });
}

/// Where entries are missing, a ridge on the weights would favour components that shrink to a few observed ones. There
/// it is on the factors, at the size that spreads each weight evenly over them, for entries of about 1.
inline Vector<double> ridges_of(const CpTarget& target, double ridge, const Matrix<double>& loadings) {
  if (ridge == 0 || !target.has_missing()) return Vector<double>::Constant(loadings.cols(), ridge);
  const double size = volume(target.shape);
  const double power = 1 / static_cast<double>(target.shape.size()) - 1;
  return entrywise(column_dots(loadings, loadings), [&](double square) {
    return ridge * target.observed_entries / size * std::pow(std::max(square / size, 1e-12), power);
  });
}

/// Minimises over one factor, given as `loadings` that carry the weights: each row a solves a G = m.
///
/// It solves for the change, slightly damped. That leaves undetermined directions alone, and biases no fixed point.
inline Improvement update_loadings(const CpTarget& target, const Factors& factors, Index mode,
                                   const Matrix<double>& mttkrp, const Constraints& constraints,
                                   Matrix<double>& loadings) {
  const Index k = loadings.cols();
  const Vector<double> ridges = ridges_of(target, constraints.ridge, loadings);
  return sum_over_rows(target, factors, mode, [&](Range rows, Matrix<double> g) {
    const double peak = largest_size(diagonal_of(g));
    for (Index r = 0; r < k; ++r) g(r, r) += ridges[r];
    Matrix<double> a = rows_in(loadings, rows);
    const Matrix<double> m = rows_in(mttkrp, rows);
    if (peak == 0) a.setZero();
    const double damping = std::max(1e-12, target.epsilon) * peak;
    Matrix<double> damped = g;
    add_to_diagonal(damped, damping);

    Matrix<double> slope = m;
    add_product(slope, -1, a, g);
    Matrix<double> change(rows.size(), k);
    if (constraints.nonnegative) {
      ActiveSet solver(k);
      const auto gram_row = [&](Index j, double* row) { std::copy_n(&damped(j, 0), k, row); };
      const auto diagonal = [&](Index j) { return damped(j, j); };
      for (Index i = 0; i < rows.size(); ++i) {
        const double* const best =
            solver.solve(gram_row, diagonal, [&](Index j) { return m(i, j) + damping * a(i, j); });
        for (Index j = 0; j < k; ++j) change(i, j) = best[j] - a(i, j);
      }
    } else {
      change = divide_by_gram(slope, damped);
    }
    a += change;
    rows_in(loadings, rows) = a;
    Matrix<double> new_slope = slope;
    add_product(new_slope, -1, change, g);
    const Matrix<double> shift = slope - new_slope;
    return Improvement{inner_product(a, m) + inner_product(a, new_slope),
                       inner_product(change, slope) + inner_product(change, new_slope), inner_product(shift, shift),
                       inner_product(m, m)};
  });
}

/// One update of every factor. A component that dies keeps its direction, so that a later update can revive it.
inline Improvement als_sweep(const CpTarget& target, const Constraints& constraints, Cp& model) {
  Improvement total;
  target.sweep(model.factors, [&](Index mode, const Matrix<double>& mttkrp) {
    Matrix<double> loadings = scaled_columns(model.factors[mode], model.weights);
    const Improvement step = update_loadings(target, model.factors, mode, mttkrp, constraints, loadings);
    total += step;
    total.explained = step.explained;
    model.weights = normalize_columns(loadings);
    for (Index r = 0; r < loadings.cols(); ++r) {
      if (model.weights[r] == 0) loadings.col(r) = model.factors[mode].col(r);
    }
    model.factors[mode] = std::move(loadings);
  });
  return total;
}

/// The model as one point: its factors' entries, then its weights in this unit.
inline Vector<double> to_point(const Cp& model, double unit) {
  Index size = model.weights.size();
  for (const Matrix<double>& factor : model.factors) size += factor.size();
  Vector<double> x(size);
  double* next = x.data();
  for (const Matrix<double>& factor : model.factors) next = std::copy_n(factor.data(), factor.size(), next);
  for (Index r = 0; r < model.weights.size(); ++r) next[r] = model.weights[r] / unit;
  return x;
}

/// The inverse of `to_point`, but for making the model feasible again after an extrapolation.
inline void from_point(Vector<double> x, double unit, bool nonnegative, Cp& model) {
  if (nonnegative) x = entrywise(std::move(x), positive_part);
  const double* next = x.data();
  for (Matrix<double>& factor : model.factors) {
    factor = Matrix<double>::Map(std::exchange(next, next + factor.size()), factor.rows(), factor.cols());
    normalize_columns(factor);
  }
  set_scaled(unit, next, model.weights.data(), model.weights.size());
}

/// True once a step gains less than `tolerance` of the loss, a share of |T|^2, or only follows rounding errors.
inline bool has_settled(const TensorFacts& target, const Improvement& step, double loss, const AlsOptions& options) {
  const double worthwhile = options.tolerance * std::max(loss - target.loss_rounding(), 0.0) + options.least_gain;
  return step.gain <= worthwhile * target.squared_norm || step.shift <= std::pow(16 * target.epsilon, 2) * step.size;
}

/// |T - model| / |T|, measured afresh if its square `loss` is too near the rounding errors of the sums behind it.
inline double relative_residual(const CpTarget& target, const Cp& model, double loss) {
  return std::sqrt(loss > 1e4 * target.loss_rounding() ? loss : target.squared_error(model) / target.squared_norm);
}

/// Alternating least squares with Anderson's extrapolation, on a tensor that is not zero. It adds to the report's
/// counts.
inline Cp als(const CpTarget& target, Cp model, const AlsOptions& options) {
  const double norm = std::sqrt(target.squared_norm);
  Cp trial = model;
  double loss = 0;
  double kept_loss = 0;
  const auto sweep = [&](const Vector<double>& x) {
    from_point(x, norm, options.nonnegative, trial);
    const Improvement step = als_sweep(target, {options.nonnegative}, trial);
    loss = 1 - step.explained / target.squared_norm;
    return Step{to_point(trial, norm), loss, step.gain, has_settled(target, step, loss, options)};
  };
  Vector<double> start = to_point(model, norm);
  // The extrapolation's history is kept under 32 MB, where it can be.
  const Index depth = std::clamp<Index>((Index{1} << 21) / start.size(), 1, 10);
  const Report run = accelerate(target.workers, std::move(start),
                                {options.stage, options.max_iterations, target.loss_rounding(), depth}, sweep, [&] {
                                  model = trial;
                                  kept_loss = loss;
                                });
  model.report.iterations += run.iterations;
  model.report.passes += 2 * run.iterations;
  model.report.residual = relative_residual(target, model, kept_loss);
  const bool only_rounding_is_left = model.report.residual <= 1e4 * std::numeric_limits<double>::epsilon();
  model.report.end_like(only_rounding_is_left ? Report() : run);
  return model;
}

/// The first component that has under a hundredth of its due share of energy on the observed entries; k if none has.
inline Index hidden_component(const CpTarget& target, const Cp& model) {
  const Index k = model.weights.size();
  if (!target.has_missing()) return k;
  const Matrix<double> grams = target.row_grams(model.factors, 0);
  for (Index r = 0; r < k; ++r) {
    const double seen =
        sum_over(grams.rows(), [&](Index i) { return grams(i, r * k + r) * squared(model.factors[0](i, r)); });
    if (model.weights[r] > 0 && seen < 0.01 * target.observed_entries / volume(target.shape)) return r;
  }
  return k;
}

/// For each component, how much |T - model|^2 would rise without it, if the others made up for it in the best one mode.
inline Vector<double> contributions(const CpTarget& target, const Cp& model) {
  Vector<double> least = Vector<double>::Constant(model.weights.size(), std::numeric_limits<double>::infinity());
  for (Index mode = 0; mode < std::ssize(target.shape); ++mode) {
    const Vector<double> losses = sum_over_rows(target, model.factors, mode, [&](Range rows, Matrix<double> g) {
      add_to_diagonal(g, 1e-13 * largest_size(diagonal_of(g)));
      const RowVector<double> variances = squared_lengths(inverse_cholesky(g));
      const RowVector<double> squares = squared_lengths(rows_in(model.factors[mode], rows));
      return tabulate(g.rows(),
                      [&](Index r) { return squared(model.weights[r]) * squares[r] / std::max(variances[r], 1e-300); });
    });
    for (Index r = 0; r < least.size(); ++r) least[r] = std::min(least[r], losses[r]);
  }
  return least;
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/completion/detail/model.hpp>
#include <latent/completion/detail/observations.hpp>
#include <latent/completion/detail/singular.hpp>
#include <latent/completion/detail/solve_slices.hpp>
#include <latent/core/detail/iterate.hpp>
#include <latent/linalg/detail/top_singular_triplets.hpp>
#include <utility>

namespace latent::detail {

/// Of each row or column. One bias would not suit a whole row whose columns have different units.
inline Index unknowns_of(const LowRank& model, Index mode) {
  return model.row_factors.cols() + (model.bias_ridge >= 0 && (mode == 1 || model.column_scales.size() == 0) ? 1 : 0);
}

/// Refits one side's factors and biases to the other's, and returns the loss.
inline double update_side(const Workers& workers, const Observations& data, Loss loss, Index mode, LowRank& model) {
  Matrix<double>& factors = mode == 0 ? model.row_factors : model.column_factors;
  Vector<double>& biases = mode == 0 ? model.row_biases : model.column_biases;
  const Index rank = factors.cols();
  const Index k = unknowns_of(model, mode);
  if (k == 0) return residuals_of(workers, data, model).squaredNorm();
  Matrix<double> features = Matrix<double>::Ones(data.shape[1 - mode], k);
  features.leftCols(rank) = mode == 0 ? model.column_factors : model.row_factors;
  Matrix<double> coefficients = biases.replicate(1, k);
  coefficients.leftCols(rank) = factors;
  SliceRegression regression{data.modes[mode],
                             features,
                             Vector<double>::Constant(k, model.bias_ridge),
                             {},
                             data.weights.size() > 0 ? &data.weights : nullptr,
                             loss};
  regression.ridges.head(rank).setConstant(model.ridge);
  if (model.bias_ridge >= 0)
    regression.offsets = (mode == 0 ? model.column_biases : model.row_biases).array() + model.mean;
  const double total = regression.solve(workers, coefficients);
  factors = coefficients.leftCols(rank);
  if (k > rank) biases = coefficients.col(rank);
  return total;
}

inline double mean_loss(const Workers& workers, const Observations& data, Loss loss, const LowRank& model) {
  const Vector<double> residuals = residuals_of(workers, data, model);
  const Vector<double>& values = data.modes[0].values;
  double sum = 0;
  for (Index e = 0; e < data.count(); ++e)
    sum += loss == Loss::squared ? residuals[e] * residuals[e] : loss_of(loss, values[e], values[e] - residuals[e]);
  return sum / static_cast<double>(std::max<Index>(1, data.count()));
}

/// Alternating least squares, until a sweep gains less than `tolerance` of the loss. Returns how that ended.
inline Report matrix_als(const Workers& workers, const Observations& data, Loss loss, double tolerance,
                         Index max_sweeps, LowRank& model) {
  double last = HUGE_VAL;
  Report run;
  iterate(workers, {"least squares", max_sweeps}, run, [&] {
    update_side(workers, data, loss, 0, model);
    const double misfit = update_side(workers, data, loss, 1, model);
    if (model.ridge > 1e-9 && model.row_factors.cols() > 0) balance(workers, model.row_factors, model.column_factors);
    const double objective =
        misfit + model.ridge * (model.row_factors.squaredNorm() + model.column_factors.squaredNorm()) +
        std::max(0.0, model.bias_ridge) * (model.row_biases.squaredNorm() + model.column_biases.squaredNorm());
    return std::exchange(last, objective) - objective <= tolerance * misfit ||
           misfit <= 1e-28 * static_cast<double>(data.count());
  });
  model.report.iterations += run.iterations;
  model.report.passes += 2 * run.iterations;
  workers.record_cancel(model.report);
  return run;
}

inline double mean_prediction(const Observations& data, Loss loss) {
  const double mean = data.modes[0].values.mean();
  return loss == Loss::squared ? mean : std::log((mean + 1e-6) / (1 - mean + 1e-6));
}

enum class Biases : std::uint8_t { none, both, columns };

/// The mean and the biases, or zeros, with factors of no columns.
inline LowRank baseline_of(const Workers& workers, const Observations& data, Loss loss, Biases biases) {
  LowRank model{Matrix<double>(data.shape[0], 0), Matrix<double>(data.shape[1], 0), Vector<double>::Zero(data.shape[0]),
                Vector<double>::Zero(data.shape[1])};
  if (biases == Biases::none) return model;
  if (biases == Biases::columns) model.column_scales.setOnes(data.shape[1]);
  model.mean = mean_prediction(data, loss);
  model.bias_ridge = 4;
  matrix_als(workers, data, loss, 0, 2, model);
  return model;
}

/// Adds factors along the top singular vectors of what the model leaves, and returns the top singular value. With a
/// ridge above that, factors of zero are best.
inline double add_spectral_factors(const Workers& workers, const Observations& data, Loss loss, Index rank,
                                   Index passes, LowRank& model) {
  Vector<double> slopes = residuals_of(workers, data, model);
  if (loss == Loss::logistic)
    slopes = data.modes[0].values.array() - 1 / (1 + (slopes - data.modes[0].values).array().exp());
  if (data.weights.size() > 0) slopes.array() *= data.weights.array();
  const SingularTriplets top = top_singular_triplets(workers, {data, std::move(slopes)}, rank, 0.01, passes);
  const double share =
      static_cast<double>(std::max<Index>(1, data.count())) / static_cast<double>(data.shape[0] * data.shape[1]);
  const Vector<double> roots = (top.values / share).cwiseSqrt();
  model.row_factors = top.left * roots.asDiagonal();
  model.column_factors = top.right * roots.asDiagonal();
  model.report.passes += 2 * passes;
  return top.values[0];
}

}  // namespace latent::detail

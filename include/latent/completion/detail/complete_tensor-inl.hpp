#pragma once

#include <algorithm>
#include <cmath>
#include <latent/completion/complete_tensor.hpp>
#include <latent/completion/detail/observations.hpp>
#include <latent/completion/detail/solve_slices.hpp>
#include <latent/completion/detail/tensor_start.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/model.hpp>
#include <utility>
#include <vector>

namespace latent {

namespace detail {

/// Alternating least squares on the observed entries of a CP model whose weights are all 1.
class TensorCompletion {
 public:
  TensorCompletion(const Workers& workers, const Observations& data, Index rank)
      : workers_(workers), data_(data), rank_(rank) {
    for (Index mode = 0; mode < data.order(); ++mode)
      directions_.push_back(unfolding_directions(workers, data, mode, rank));
  }

  /// Over twice the components under a falling ridge, and then the largest of them. The spare ones give a way round
  /// local minima.
  Cp attempt(Index number) {
    Random random(workers_.run().seed, number);
    const Index wide = 2 * rank_ + 3;
    Cp model{Vector<double>::Ones(wide)};
    for (const Matrix<double>& directions : directions_) {
      const auto size = static_cast<double>(directions.rows());
      Matrix<double> factor = multiply(directions, random.normal_matrix(directions.cols(), wide)) *
                              std::sqrt(size / static_cast<double>(rank_));
      factor += 0.1 * random.normal_matrix(factor.rows(), wide);
      // With too few entries for any unfolding, only a nonzero mean gives a foothold.
      if (number % 2 == 1) factor = 0.3 * random.normal_matrix(factor.rows(), wide).array() + 1;
      model.factors.emplace_back(factor *
                                 std::pow(static_cast<double>(wide), -0.5 / static_cast<double>(data_.order())));
    }
    for (double ridge = 0.01; ridge > 1e-4; ridge *= 0.8) sweeps(model, ridge, 5);
    for (Index k = wide - 1; k >= rank_; --k) {
      normalize(model);
      model = with_components(model, top_indices(model.weights, k));
      sweeps(model, 1e-4, 10);
    }
    model.report.residual = std::sqrt(sweeps(model, 0, 500));
    return model;
  }

  Report effort;

 private:
  /// Until it stalls. The ridge is for each entry of a slice. Returns the mean squared error.
  double sweeps(Cp& model, double ridge, int most) {
    double error = HUGE_VAL;
    for (int sweep = 0; sweep < most && effort.status != Status::cancelled; ++sweep, ++effort.iterations) {
      spread_weights(model);
      const double before = error;
      for (Index mode = 0; mode < data_.order(); ++mode) {
        const double per_slice = static_cast<double>(data_.count()) / static_cast<double>(data_.shape[mode]);
        SliceRegression regression{
            data_.modes[mode], {}, Vector<double>::Constant(model.weights.size(), ridge * per_slice)};
        for (Index other = 0; other < data_.order(); ++other) {
          if (other != mode) regression.others.push_back(&model.factors[other]);
        }
        error = regression.solve(workers_, model.factors[mode]) / static_cast<double>(data_.count());
      }
      workers_.proceed({"alternating least squares", sweep, most}, effort);
      if (ridge == 0 && (error > (1 - 1e-4) * before || error < 1e-28)) break;
    }
    return error;
  }

  /// Gives a component's entries the same size in every mode, which is what the ridge likes best.
  void spread_weights(Cp& model) const {
    normalize(model);
    const Vector<double> sizes =
        (model.weights / std::sqrt(volume(data_.shape))).array().pow(1 / static_cast<double>(data_.order()));
    for (Matrix<double>& factor : model.factors)
      factor = std::sqrt(static_cast<double>(factor.rows())) * factor * sizes.asDiagonal();
    model.weights.setOnes();
  }

  const Workers& workers_;
  const Observations& data_;
  Index rank_;
  std::vector<Matrix<double>> directions_;
};

inline Cp complete_tensor(const Workers& workers, const Observations& data, Index rank, Index starts) {
  TensorCompletion completion(workers, data, rank);
  Cp best = completion.attempt(0);
  bool is_confirmed = false;
  for (Index number = 1;
       number < starts && best.report.residual > 1e-6 && !is_confirmed && completion.effort.status != Status::cancelled;
       ++number) {
    Cp model = completion.attempt(number);
    is_confirmed = best.report.residual < 0.9 &&
                   std::abs(model.report.residual - best.report.residual) < 1e-3 * best.report.residual;
    if (model.report.residual < best.report.residual) best = std::move(model);
  }
  best.report.iterations = completion.effort.iterations;
  best.report.absorb(completion.effort);
  Index fewest = data.count();
  for (const Slicing& slicing : data.modes) {
    for (Index i = 0; i < slicing.slices(); ++i) fewest = std::min(fewest, slicing.entries(i).size());
  }
  if (fewest < 2 * rank) {
    best.report.flag(Status::assumption_violated,
                     concat("a slice has only ", fewest, " entries, too few to settle its row of the factor"));
  } else if (best.report.residual > 1e-6 && !is_confirmed) {
    best.report.flag(
        Status::assumption_violated,
        "no start fits exactly and no two agree on the best fit: there are too few entries, or the rank is wrong");
  }
  if (!std::isfinite(best.report.residual)) best.report.residual = 1;
  normalize(best);
  best.weights *= data.unit;
  return in_standard_form(std::move(best), rank);
}

}  // namespace detail

template <Real S>
CpModel<S> complete_tensor(const SparseTensor<S>& observed, Index rank, const TensorCompletionOptions& options) {
  const Workers workers(options.run);
  detail::check_at_least("the tensor's order", observed.order(), Index{3});
  require(observed.values().size() > 0, "no entry is observed, but some must be");
  detail::check_between("rank", rank, 1, 200, "the limit");
  detail::check_at_least("starts", options.starts, Index{1});
  const Vector<double> values = observed.values().template cast<double>();
  const double unit = detail::unit_of(values);
  const detail::Observations data(observed.shape(), observed.indices().template cast<int>(), values / unit, unit);
  return detail::cast_model<S>(detail::complete_tensor(workers, data, rank, options.starts));
}
LATENT_INSTANTIATE(complete_tensor);

}  // namespace latent

#pragma once

#include <latent/tensor/als.hpp>
#include <latent/tensor/missing.hpp>
#include <latent/tensor/model.hpp>

namespace latent {

struct ScoreOptions {
  /// The mode that runs over the samples.
  Index mode = 0;
  bool nonnegative = false;
  Missing missing = {};
  Run run = {};
};

/// The rows that new samples would have in factors[mode], by least squares against the weights and the other factors.
///
/// T has the model's shape but for the number of samples n, and the result is n x k. What a sample's observed entries
/// do not determine is zero. It costs one MTTKRP.
template <Real S, TensorInput T>
Matrix<S> infer_scores(const CpModel<S>& model, const T& tensor, const ScoreOptions& options = {}) {
  const Workers workers(options.run);
  const auto target = detail::make_target(workers, tensor, options.missing);
  const Index mode = options.mode;
  detail::check_mode(mode, target->shape);
  detail::Cp known = detail::checked_model(model, target->shape, mode);
  const Index k = known.weights.size();
  known.factors[mode].setOnes(1, k);
  detail::normalize(known);
  // Signs go into another mode, so that the constraint is on the scores themselves.
  known.factors[mode == 0 ? 1 : 0] *= known.weights.cwiseSign().asDiagonal();

  Matrix<double> loadings = Matrix<double>::Zero(target->shape[mode], k);
  const Matrix<double> overlaps = target->mttkrp(known.factors, mode);
  // The second update takes away the damping's bias.
  for (int update = 0; update < 2; ++update)
    detail::update_loadings(*target, known.factors, mode, overlaps, {options.nonnegative}, loadings);
  const Vector<double> scales =
      detail::entrywise(known.weights, [](double weight) { return detail::inverse_or_zero(std::abs(weight)); });
  return detail::scaled_columns(std::move(loadings), scales).template cast<S>();
}

}  // namespace latent

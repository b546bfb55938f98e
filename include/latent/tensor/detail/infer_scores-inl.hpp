#pragma once

#include <cmath>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/tensor/detail/als.hpp>
#include <latent/tensor/detail/checks.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/tensor_source.hpp>
#include <latent/tensor/infer_scores.hpp>
#include <latent/tensor/model.hpp>
#include <utility>

namespace latent::detail::erased {

template <Real S>
Matrix<S> infer_scores(const CpModel<S>& model, const TensorSource& tensor, const ScoreOptions& options) {
  const Workers workers(options.run);
  const auto target = tensor(workers, options.missing);
  const Index mode = options.mode;
  check_mode(mode, target->shape);
  Cp known = checked_model(model, target->shape, mode);
  const Index k = known.weights.size();
  known.factors[mode].setOnes(1, k);
  normalize(known);
  // Signs go into another mode, so that the constraint is on the scores themselves.
  known.factors[mode == 0 ? 1 : 0] *= known.weights.cwiseSign().asDiagonal();

  Matrix<double> loadings = Matrix<double>::Zero(target->shape[mode], k);
  const Matrix<double> overlaps = target->mttkrp(known.factors, mode);
  // The second update takes away the damping's bias.
  for (int update = 0; update < 2; ++update)
    update_loadings(*target, known.factors, mode, overlaps, {options.nonnegative}, loadings);
  const Vector<double> scales =
      entrywise(known.weights, [](double weight) { return inverse_or_zero(std::abs(weight)); });
  return scaled_columns(std::move(loadings), scales).template cast<S>();
}
LATENT_INSTANTIATE(infer_scores);

}  // namespace latent::detail::erased

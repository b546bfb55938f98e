#pragma once

#include <algorithm>
#include <latent/completion/matrix_als.hpp>
#include <latent/core/top_indices.hpp>
#include <vector>

namespace latent {

/// A model of new rows, from their observed entries, with the columns as they are. It is not for one-bit models.
template <Real S, MatrixInput M>
CompletedMatrix<S> complete_rows(const CompletedMatrix<S>& model, const M& observed, const Run& run = {}) {
  const Workers workers(run);
  detail::check_columns("observed", observed.cols(), "the model", model.column_factors.rows());
  detail::check_columns("column_biases", model.column_biases.size(), "the model", model.column_factors.rows());
  const detail::Observations data = detail::observations_of(workers, observed, 1);
  detail::LowRank fresh = detail::rescaled<double>(model, 1);
  fresh.row_factors.setZero(observed.rows(), model.column_factors.cols());
  fresh.row_biases.setZero(observed.rows());
  fresh.report = {};
  const Index unknowns = model.column_factors.cols() + (model.bias_ridge >= 0 ? 1 : 0);
  const double loss = unknowns > 0 ? detail::update_side(workers, data, detail::Loss::squared, 0, fresh)
                                   : data.modes[0].values.squaredNorm();
  for (Index i = 0; i < observed.rows() && unknowns > 0; ++i) {
    const Index count = data.modes[0].entries(i).size();
    if (count == 0 && model.bias_ridge < 0 && model.row_factors.rows() > 0)
      fresh.row_factors.row(i) = model.row_factors.template cast<double>().colwise().mean();
    if (0 < count && count < unknowns && model.ridge == 0)
      fresh.report.flag(Status::assumption_violated,
                        detail::concat("row ", i, " has fewer than ", unknowns, " entries, which do not determine it"));
  }
  fresh.report.residual = std::sqrt(loss / static_cast<double>(std::max<Index>(1, data.count())));
  return detail::rescaled<S>(fresh, 1);
}

/// Up to `count` columns with the largest predictions in a row, the best first, leaving out the `known` ones.
template <Real S>
std::vector<Index> top_columns(const CompletedMatrix<S>& model, Index row, Index count,
                               const std::vector<Index>& known = {}) {
  detail::check_at_least("count", count, Index{0});
  detail::check_distinct("known", known, model.column_factors.rows());
  Vector<double> predictions(model.column_factors.rows());
  for (Index j = 0; j < predictions.size(); ++j) predictions[j] = model.predict(row, j);
  for (const Index j : known) predictions[j] = -HUGE_VAL;
  return detail::top_indices(predictions, std::min(count, predictions.size() - std::ssize(known)));
}

}  // namespace latent

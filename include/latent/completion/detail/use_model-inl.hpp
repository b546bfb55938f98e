#pragma once

#include <algorithm>
#include <cmath>
#include <latent/completion/detail/column_units.hpp>
#include <latent/completion/detail/matrix_als.hpp>
#include <latent/completion/detail/model.hpp>
#include <latent/completion/detail/observations.hpp>
#include <latent/completion/detail/observed_entries.hpp>
#include <latent/completion/detail/solve_slices.hpp>
#include <latent/completion/model.hpp>
#include <latent/completion/use_model.hpp>
#include <latent/core/top_indices.hpp>
#include <utility>
#include <vector>

namespace latent {

template <Real S>
std::vector<Index> top_columns(const CompletedMatrix<S>& model, Index row, Index count,
                               const std::vector<Index>& known) {
  detail::check_at_least("count", count, Index{0});
  detail::check_distinct("known", known, model.column_factors.rows());
  Vector<double> predictions(model.column_factors.rows());
  for (Index j = 0; j < predictions.size(); ++j) predictions[j] = model.predict(row, j);
  for (const Index j : known) predictions[j] = -HUGE_VAL;
  return top_indices(predictions, std::min<Index>(count, predictions.size() - std::ssize(known)));
}
LATENT_INSTANTIATE(top_columns);

namespace detail::erased {

template <Real S>
CompletedMatrix<S> complete_rows(const CompletedMatrix<S>& model, ObservedEntries observed, const Run& run) {
  const Workers workers(run);
  check_columns("observed", observed.cols, "the model", model.column_factors.rows());
  check_columns("column_biases", model.column_biases.size(), "the model", model.column_factors.rows());
  const Index rows = observed.rows;
  const Observations data = observations_of(std::move(observed), 1);
  LowRank fresh = rescaled<double>(model, 1);
  fresh.row_factors.setZero(rows, model.column_factors.cols());
  fresh.row_biases.setZero(rows);
  fresh.report = {};
  fresh.report.levels = model.report.levels;
  const Index unknowns = unknowns_of(fresh, 0);
  if (model.column_scales.size() > 0) {
    check_columns("column_scales", model.column_scales.size(), "the model", model.column_factors.rows());
    LowRank standard = fresh;
    standard.column_factors = model.column_scales.cwiseInverse().asDiagonal() * fresh.column_factors;
    standard.bias_ridge = -1;
    update_side(workers, ColumnUnits{fresh.column_biases, model.column_scales}.standardised(data), Loss::squared, 0,
                standard);
    fresh.row_factors = standard.row_factors;
  } else {
    update_side(workers, data, Loss::squared, 0, fresh);
  }
  for (Index i = 0; i < rows && unknowns > 0; ++i) {
    const Index count = data.modes[0].entries(i).size();
    if (count == 0 && model.bias_ridge < 0 && model.row_factors.rows() > 0)
      fresh.row_factors.row(i) = model.row_factors.template cast<double>().colwise().mean();
    if (0 < count && count < unknowns && model.ridge == 0)
      fresh.report.flag(FindingCode::too_little_data, "row ", i, " has fewer than ", unknowns,
                        " entries, which do not determine it");
  }
  fresh.report.residual = std::sqrt(mean_loss(workers, data, Loss::squared, fresh));
  return rescaled<S>(fresh, 1);
}
LATENT_INSTANTIATE(complete_rows);

}  // namespace detail::erased
}  // namespace latent

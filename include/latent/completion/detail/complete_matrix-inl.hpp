#pragma once

#include <algorithm>
#include <cmath>
#include <latent/completion/complete_matrix.hpp>
#include <latent/completion/detail/column_units.hpp>
#include <latent/completion/detail/matrix_als.hpp>
#include <latent/completion/detail/model.hpp>
#include <latent/completion/detail/observations.hpp>
#include <latent/completion/detail/observed_entries.hpp>
#include <latent/completion/detail/reweight.hpp>
#include <latent/completion/detail/ridge_path.hpp>
#include <latent/completion/detail/solve_slices.hpp>
#include <latent/completion/model.hpp>
#include <latent/core/detail/disjoint_sets.hpp>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace latent::detail {

inline void check_completion(const Observations& data, Index rank, const CompletionOptions& options) {
  require(data.count() > 0, "no entry is observed, but some must be");
  check_between("rank", rank, 1, std::min<Index>({data.shape[0], data.shape[1], 1000}), "the shorter side, or 1000");
  check_at_least("ridge", options.ridge.value_or(0), 0.0);
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_at_least("tolerance", options.tolerance, 0.0);
}

/// The mean square of the held-out errors, each in its column's unit.
inline double relative_error(const Workers& workers, const Observations& held_out, const ColumnUnits& units,
                             const LowRank& model) {
  const Vector<double> residuals = residuals_of(workers, held_out, model);
  const auto term = [&](Index e) { return squared(residuals[e] / units.scales[held_out.modes[0].others(e, 0)]); };
  return sum_over(held_out.count(), term) / static_cast<double>(held_out.count());
}

/// The best on held-out entries of up to three paths: without biases and reweighted, as suits exact data; with biases;
/// and with each column in its own `units`. A model of the last kind is left in those.
inline LowRank validated_fit(const Workers& workers, const Observations& data, const std::optional<ColumnUnits>& units,
                             Loss loss, Index rank, const CompletionOptions& options) {
  constexpr double exact = 1e-16;
  Observations training = data.part(false, workers.run().seed);
  Observations held_out = data.part(true, workers.run().seed);
  if (held_out.count() == 0 || training.count() == 0) held_out = training = data;
  LowRank best;
  double least = HUGE_VAL;
  for (const Biases biases : {Biases::none, Biases::both, Biases::columns}) {
    const bool has_biases = biases != Biases::none;
    if (options.biases.value_or(has_biases) != has_biases || (biases == Biases::columns && !units)) continue;
    const bool reweight = options.reweight && !has_biases && loss == Loss::squared;
    training.weights = reweight ? spectral_weights(workers, training) : Vector<double>();
    const bool in_units = units && biases == Biases::columns;
    LowRank model = in_units ? follow_ridge_path(workers, units->standardised(training), units->standardised(held_out),
                                                 loss, rank, biases)
                             : follow_ridge_path(workers, training, held_out, loss, rank, biases);
    model.report.reweighted = reweight;
    double error = model.report.validation_error;
    if (in_units) {
      model.report.validation_error = mean_loss(workers, held_out, loss, units->restored(model));
    } else if (units) {
      error = relative_error(workers, held_out, *units, model);
    }
    if (error < 0.999 * least || best.row_factors.size() == 0) {
      std::swap(best, model);
      least = error;
    }
    best.report.iterations += model.report.iterations;
    best.report.absorb(model.report);
    if (least < exact || best.report.status == Status::cancelled) break;
  }
  LowRank constant = baseline_of(workers, training, loss, Biases::none);
  constant.mean = mean_prediction(training, loss);
  if (units) constant.column_biases = units->offsets.array() - constant.mean;
  const double plain_error =
      units ? relative_error(workers, held_out, *units, constant) : mean_loss(workers, held_out, loss, constant);
  if (least > 0.995 * plain_error && plain_error > 1e-20) {
    best.report.flag(
        FindingCode::no_structure,
        "held-out entries are predicted no better than by their mean: there are too few, or the rank is not low");
  }
  return best;
}

/// How many blocks the entries fall into that share no row or column.
inline Index separate_blocks(const Observations& data) {
  const Slicing& rows = data.modes[0];
  DisjointSets linked(data.shape[0] + data.shape[1]);
  for (Index i = 0; i < rows.slices(); ++i) {
    for (Index e = rows.starts[i]; e < rows.starts[i + 1]; ++e) linked.link(data.shape[0] + rows.others(e, 0), i);
  }
  std::set<Index> roots;
  for (Index i = 0; i < rows.slices(); ++i) {
    if (rows.entries(i).size() > 0) roots.insert(linked.root(i));
  }
  return std::ssize(roots);
}

/// With next to no ridge, every row and column needs as many entries as it has unknowns, and all must be linked.
inline void check_determined(const Observations& data, LowRank& model) {
  if (model.ridge >= 1e-4) return;
  if (const Index blocks = separate_blocks(data); blocks > 1) {
    model.report.flag(FindingCode::not_unique, "the entries fall into ", blocks,
                      " blocks that share no row or column, so nothing is known between those");
  }
  Index lacking = 0;
  for (const Index mode : {0, 1}) {
    const Slicing& slicing = data.modes[mode];
    for (Index i = 0; i < slicing.slices(); ++i)
      lacking += Index{0 < slicing.entries(i).size() && slicing.entries(i).size() < unknowns_of(model, mode)};
  }
  if (lacking > 0) {
    model.report.flag(FindingCode::too_little_data, "the entries do not determine the matrix: ", lacking,
                      " rows and columns have fewer than ", unknowns_of(model, 1), "; lower the rank");
  }
}

/// Without biases it is the factors that hold the mean, so a row or column with no entry gets the others' mean factors.
inline void make_empty_slices_typical(const Slicing& slicing, double bias_ridge, Matrix<double>& factors) {
  std::vector<Index> empty = all_indices(slicing.slices());
  std::erase_if(empty, [&](Index i) { return slicing.entries(i).size() > 0; });
  const RowVector<double> typical = factors.colwise().sum() / static_cast<double>(slicing.slices() - std::ssize(empty));
  for (const Index i : empty) factors.row(i) = (bias_ridge < 0 ? 1 : 0) * typical;
}

inline LowRank complete_matrix(const Workers& workers, Observations& data, Loss loss, Index rank,
                               const CompletionOptions& options) {
  check_completion(data, rank, options);
  const std::optional<ColumnUnits> units =
      loss == Loss::squared && !options.ridge ? unlike_columns(data) : std::nullopt;
  LowRank model;
  if (options.ridge) {
    const bool biases = options.biases.value_or(*options.ridge > 0);
    if (options.reweight && !biases && loss == Loss::squared) data.weights = spectral_weights(workers, data);
    model = baseline_of(workers, data, loss, biases ? Biases::both : Biases::none);
    add_spectral_factors(workers, data, loss, rank, biases ? 2 : 30, model);
    set_ridge(*options.ridge / data.unit, deviation_of(data, loss), model);
    model.report.reweighted = data.weights.size() > 0;
  } else {
    model = validated_fit(workers, data, units, loss, rank, options);
  }
  // Once near the answer, equal weights are the most accurate.
  if (data.weights.size() > 0) matrix_als(workers, data, loss, options.tolerance, options.max_iterations, model);
  data.weights.resize(0);
  const auto refit = [&](const Observations& all) {
    model.report.end_like(matrix_als(workers, all, loss, options.tolerance, options.max_iterations, model));
  };
  if (units && model.column_scales.size() > 0) {
    refit(units->standardised(data));
    model = units->restored(std::move(model));
  } else {
    refit(data);
  }
  const auto shown = [&](double mean) { return loss == Loss::squared ? std::sqrt(mean) : mean / 2; };
  model.report.residual = shown(mean_loss(workers, data, loss, model));
  model.report.validation_error =
      shown(std::isfinite(model.report.validation_error) ? model.report.validation_error : 0);
  check_determined(data, model);
  for (const Index mode : {0, 1})
    make_empty_slices_typical(data.modes[mode], model.bias_ridge, mode == 0 ? model.row_factors : model.column_factors);
  return model;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
CompletedMatrix<S> complete_matrix(ObservedEntries observed, Index rank, const CompletionOptions& options) {
  const Workers workers(options.run);
  Vector<double> levels = rating_levels(observed.values);
  Observations data = observations_of(std::move(observed));
  LowRank model = detail::complete_matrix(workers, data, Loss::squared, rank, options);
  model.report.levels = std::move(levels);
  return rescaled<S>(model, data.unit);
}
LATENT_INSTANTIATE(complete_matrix);

template <Real S>
CompletedMatrix<S> complete_one_bit(ObservedEntries observed, Index rank, const CompletionOptions& options) {
  const Workers workers(options.run);
  require(options.ridge != 0.0, "ridge is 0, but must be positive for one-bit data");
  Observations data = observations_of(std::move(observed), 1);
  const Vector<double>& values = data.modes[0].values;
  const double other = values.size() > 0 && values.minCoeff() < 0 ? -1 : 0;
  for (const double value : values)
    require(value == 1 || value == other, "observed holds ", value, ", but must hold only 1 and ", other);
  for (Slicing& slicing : data.modes) slicing.values = slicing.values.cwiseMax(0);
  return rescaled<S>(detail::complete_matrix(workers, data, Loss::logistic, rank, options), 1);
}
LATENT_INSTANTIATE(complete_one_bit);

}  // namespace latent::detail::erased

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/completion/detail/model.hpp>
#include <latent/completion/detail/observations.hpp>
#include <latent/completion/detail/ridge_path.hpp>
#include <optional>
#include <set>
#include <utility>

namespace latent::detail {

/// Each column's offset and scale, which in a table of measurements have nothing to do with those of the others.
struct ColumnUnits {
  Vector<double> offsets = {};
  Vector<double> scales = {};

  [[nodiscard]] Observations standardised(Observations data) const {
    Slicing& rows = data.modes[0];
    for (Index e = 0; e < data.count(); ++e)
      rows.values[e] = (rows.values[e] - offsets[rows.others(e, 0)]) / scales[rows.others(e, 0)];
    data.modes[1].values = data.reordered(rows.values, 1);
    return data;
  }

  /// From a model of the standardised entries that has no row biases.
  [[nodiscard]] LowRank restored(LowRank model) const {
    model.column_factors = scales.asDiagonal() * model.column_factors;
    model.column_biases =
        offsets.array() + scales.array() * (model.column_biases.array() + std::exchange(model.mean, 0));
    model.column_scales = scales;
    return model;
  }
};

/// The columns' means and deviations, unless they are alike, as those of ratings are.
inline std::optional<ColumnUnits> unlike_columns(const Observations& data) {
  constexpr double most_over_typical = 2;  // for the deviation of all the entries, beside that of a column
  constexpr double most_over_least = 10;
  constexpr Index enough_entries = 10;  // fewer may be nearly equal by chance
  const Slicing& columns = data.modes[1];
  const double mean = columns.values.mean();
  ColumnUnits units{Vector<double>::Constant(columns.slices(), mean), Vector<double>::Zero(columns.slices())};
  double log_sum = 0;
  double entries = 0;
  double least = HUGE_VAL;
  for (Index j = 0; j < columns.slices(); ++j) {
    const auto values = columns.values.segment(columns.starts[j], columns.entries(j).size()).array();
    if (values.size() == 0) continue;
    units.offsets[j] = values.mean();
    if (values.minCoeff() == values.maxCoeff()) continue;
    units.scales[j] = std::sqrt((values - units.offsets[j]).square().sum() / static_cast<double>(values.size() - 1));
    log_sum += static_cast<double>(values.size()) * std::log(units.scales[j]);
    entries += static_cast<double>(values.size());
    if (values.size() >= enough_entries) least = std::min(least, units.scales[j]);
  }
  const double typical = std::exp(log_sum / entries);
  if (!(typical > 0 &&
        deviation_of(data, Loss::squared) > std::min(most_over_typical * typical, most_over_least * least)))
    return std::nullopt;
  // A column whose entries are all equal is taken to vary next to nothing.
  const double fallback = std::min(typical, least);
  units.scales = (units.scales.array() > 0).select(units.scales, fallback);
  return units;
}

/// The different values in ascending order, if they are as few as on a rating scale.
inline Vector<double> rating_levels(const Vector<double>& values) {
  constexpr std::size_t most_levels = 101;
  constexpr Index least_uses = 5;  // of a level, on average
  std::set<double> levels;
  for (Index e = 0; e < values.size() && levels.size() <= most_levels; ++e) levels.insert(values[e]);
  if (levels.size() > most_levels || least_uses * std::ssize(levels) > values.size()) return {};
  Vector<double> sorted(std::ssize(levels));
  std::ranges::copy(levels, sorted.begin());
  return sorted;
}

}  // namespace latent::detail

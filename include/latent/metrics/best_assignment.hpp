#pragma once

#include <latent/core/checks.hpp>
#include <latent/core/types.hpp>
#include <latent/core/workers.hpp>
#include <limits>
#include <vector>

namespace latent {

/// A different column for each row of `costs` (n x m, n <= m), such that the total cost is least.
///
/// The Hungarian method (Kuhn 1955), adding a row at a time along a shortest augmenting path. Costs O(n^2 m).
inline std::vector<Index> best_assignment(const Matrix<double>& costs) {
  const Index n = costs.rows();
  const Index m = costs.cols();
  detail::check_between("the number of rows", n, 0, m, "the number of columns");
  detail::check_entries(Workers({.threads = 1}), "costs", costs, detail::Sign::any);

  constexpr Index none = -1;
  std::vector<Index> column_of(n, none);
  std::vector<Index> row_of(m, none);
  RowVector<double> prices = RowVector<double>::Zero(m);  // each assigned row's column is its cheapest at these prices
  for (Index newcomer = 0; newcomer < n; ++newcomer) {
    RowVector<double> distances = costs.row(newcomer) + prices;
    std::vector<Index> reached_from(m, newcomer);
    Eigen::Array<bool, 1, Eigen::Dynamic> settled = Eigen::Array<bool, 1, Eigen::Dynamic>::Zero(m);
    Index column = 0;
    while (true) {
      settled.select(std::numeric_limits<double>::infinity(), distances.array()).minCoeff(&column);
      const Index holder = row_of[column];
      if (holder == none) break;
      settled[column] = true;
      const double base = distances[column] - costs(holder, column) - prices[column];
      for (Index other = 0; other < m; ++other) {
        const double through_holder = base + costs(holder, other) + prices[other];
        if (settled[other] || through_holder >= distances[other]) continue;
        distances[other] = through_holder;
        reached_from[other] = holder;
      }
    }
    prices.array() += settled.select(distances[column] - distances.array(), 0);
    while (column != none) {
      row_of[column] = reached_from[column];
      std::swap(column, column_of[row_of[column]]);
    }
  }
  return column_of;
}

}  // namespace latent

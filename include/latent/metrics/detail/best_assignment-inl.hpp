#pragma once

#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/entrywise.hpp>
#include <latent/metrics/best_assignment.hpp>
#include <utility>
#include <vector>

namespace latent {

LATENT_LINKED std::vector<Index> best_assignment(const Matrix<double>& costs) {
  const Index n = costs.rows();
  const Index m = costs.cols();
  detail::check_between("the number of rows", n, 0, m, "the number of columns");
  detail::check_entries(Workers({.threads = 1}), "costs", costs, detail::Sign::any);

  constexpr Index none = -1;
  std::vector<Index> column_of(n, none);
  std::vector<Index> row_of(m, none);
  std::vector<double> prices(m);  // each assigned row's column is its cheapest at these prices
  for (Index newcomer = 0; newcomer < n; ++newcomer) {
    Vector<double> distances = detail::tabulate(m, [&](Index j) { return costs(newcomer, j) + prices[j]; });
    std::vector<Index> reached_from(m, newcomer);
    std::vector<bool> settled(m);
    Index column = 0;
    while (true) {
      column = detail::arg_min(m, [&](Index j) { return settled[j] ? HUGE_VAL : distances[j]; });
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
    for (Index j = 0; j < m; ++j) prices[j] += settled[j] ? distances[column] - distances[j] : 0;
    while (column != none) {
      row_of[column] = reached_from[column];
      std::swap(column, column_of[row_of[column]]);
    }
  }
  return column_of;
}

}  // namespace latent

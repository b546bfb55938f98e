#pragma once

#include <algorithm>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/csv.hpp>
#include <string>
#include <vector>

namespace latent {

template <Real S>
Table<S> table_of(Frame&& frame, std::vector<Index> columns) {
  if (columns.empty()) columns = frame.chosen({ColumnType::number});
  if (columns.empty()) {
    reject("line ", frame.line(0), ": the file holds no numbers, but for any ignored columns; its ",
           frame.cols() > 1 ? "last" : "only", " column starts with ", excerpt(frame.text(frame.cols() - 1)[0]));
  }
  Table<S> table{.set_aside = frame.set_aside(columns)};
  for (const Index j : frame.has_header() ? columns : std::vector<Index>())
    table.column_names.push_back(frame.headings()[j]);
  for (Index i = 0; !std::same_as<S, double> && i < frame.rows(); ++i) {
    for (const Index j : columns) {
      if (std::abs(frame.value(i, j)) > std::numeric_limits<S>::max())
        reject("line ", frame.line(i), ": ", frame.value(i, j), " is too large for a float");
    }
  }
  for (const Index j : frame.labels()) {
    std::vector<std::string> cells = frame.text(j);
    for (Index i = 0; i < std::ssize(table.row_names); ++i) {
      if (!table.row_names[i].empty()) cells[i] = table.row_names[i] + (cells[i].empty() ? "" : " ") + cells[i];
    }
    table.row_names = std::move(cells);
  }
  if constexpr (std::same_as<S, double>) {
    table.values = std::move(frame).numbers(columns);
  } else {
    table.values = std::move(frame).numbers(columns).template cast<S>();
  }
  return table;
}
LATENT_INSTANTIATE(table_of);

}  // namespace latent

#pragma once

#include <algorithm>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/csv.hpp>
#include <string>
#include <vector>

namespace latent {

template <Real S>
Table<S> table_of(const Frame& frame, const std::vector<Index>& columns) {
  require(!columns.empty(), "line ", frame.line(0), ": the file holds no numbers");
  Table<S> table{.set_aside = frame.set_aside(columns)};
  Matrix<double> values = frame.numbers(columns);
  if constexpr (std::same_as<S, double>) {
    table.values = std::move(values);
  } else {
    for (Index e = 0; e < values.size(); ++e) {
      const double value = values.data()[e];
      if (!std::isnan(value) && !detail::fits<S>(value))
        reject("line ", frame.line(e / values.cols()), ": ", value, " is too large for a float");
    }
    table.values = values.cast<S>();
  }
  for (const Index j : frame.has_header() ? columns : std::vector<Index>())
    table.column_names.push_back(frame.headings()[j]);
  const std::vector<Index> labels = frame.labels();
  for (Index i = 0; i < frame.rows() && !labels.empty(); ++i) {
    std::string& name = table.row_names.emplace_back();
    for (const std::string& cell : frame.text(i, labels)) name += (name.empty() || cell.empty() ? "" : " ") + cell;
  }
  return table;
}
LATENT_INSTANTIATE(table_of);

}  // namespace latent

#pragma once

#include <algorithm>
#include <istream>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/csv.hpp>
#include <latent/io/csv_records.hpp>
#include <latent/io/detail/table_layout.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/table_layout.hpp>
#include <optional>
#include <string>
#include <vector>

namespace latent {

namespace detail {

/// Appends row i's numbers to `values`, and returns its labels, joined by blanks.
template <Real S>
std::string read_row(const TableLayout& layout, Index i, DecimalMarks& marks, std::vector<S>& values) {
  const Index line = layout.line(i);
  std::vector<std::string> cells = layout.cells(i);
  while (std::ssize(cells) < layout.width() && layout.is_label(std::ssize(cells))) cells.emplace_back();
  require(std::ssize(cells) == layout.width(), "line ", line, ": the row has ", cells.size(),
          " cells, but the table has ", layout.width(), " columns");
  std::string name;
  for (Index j = 0; j < layout.width(); ++j) {
    if (layout.is_ignored(j)) continue;
    const std::optional<double> value = parse_cell(cells[j]);
    if (layout.is_label(j)) {
      require(j == 0 || !value, "line ", line, ": column ", j + 1, " mixes numbers with text or empty cells");
      name += (name.empty() || cells[j].empty() ? "" : " ") + cells[j];
    } else if (value && fits<S>(*value)) {
      marks.see(cells[j], line);
      values.push_back(static_cast<S>(*value));
    } else {
      reject("line ", line, ": column ", j + 1, " is ", cells[j].empty() ? "empty" : excerpt(cells[j]),
             ", but must be a finite number");
    }
  }
  return name;
}

/// Whether the last row is called a total, and is the sum of the others up to rounding.
template <Real S>
bool ends_in_total(const Table<S>& table) {
  if (table.row_names.size() < 2 || ascii_lower(table.row_names.back()).find("total") == std::string::npos)
    return false;
  const Matrix<double> above = table.values.topRows(table.values.rows() - 1).template cast<double>();
  return (above.colwise().sum() - table.values.bottomRows(1).template cast<double>()).norm() <= 1e-3 * above.norm();
}

}  // namespace detail

template <Real S>
Table<S> read_table(std::istream& stream, const CsvOptions& options) {
  const detail::TableLayout layout(read_records(stream), options);
  Table<S> table;
  std::vector<S> values;
  DecimalMarks marks;
  for (Index i = 0; i < layout.rows(); ++i) table.row_names.push_back(detail::read_row(layout, i, marks, values));
  marks.check();
  require(!values.empty(), "line ", layout.line(0), ": the file holds no numbers");
  table.values = Matrix<S>::Map(values.data(), layout.rows(), std::ssize(values) / layout.rows());

  for (Index j = 0; j < std::ssize(layout.header()); ++j) {
    if (!layout.is_label(j)) table.column_names.push_back(layout.header()[j]);
  }
  if (std::ranges::all_of(table.row_names, [](const std::string& name) { return name.empty(); }))
    table.row_names.clear();
  if (detail::ends_in_total(table)) {
    table.row_names.pop_back();
    table.values.conservativeResize(layout.rows() - 1, Eigen::NoChange);
  }
  return table;
}
LATENT_INSTANTIATE_OVERLOAD(read_table, Table<S>(std::istream&, const CsvOptions&));

}  // namespace latent

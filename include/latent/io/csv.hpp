#pragma once

#include <algorithm>
#include <latent/core/types.hpp>
#include <latent/io/files.hpp>
#include <latent/io/table_layout.hpp>
#include <optional>
#include <string>
#include <vector>

namespace latent {

template <Real S>
struct Table {
  Matrix<S> values = {};
  /// Each is empty if the file has none.
  std::vector<std::string> column_names = {};
  std::vector<std::string> row_names = {};
};

namespace detail {

/// Watches a file's numbers for marks that could separate thousands, which would misread them a thousandfold.
class DecimalMarks {
 public:
  void see(const std::string& cell, Index line) {
    const std::size_t mark = cell.find_first_of(".,");
    if (mark == std::string::npos) return;
    const bool comma = cell[mark] == ',';
    if (first_.empty()) {
      first_ = cell;
      line_ = line;
      comma_ = comma;
    } else if (comma != comma_) {
      reject("line ", line, ": ", excerpt(cell), " and ", excerpt(first_), " on line ", line_,
             " use different decimal marks; save the numbers without thousands separators");
    }
    const std::string_view whole = trim(std::string_view(cell).substr(0, mark), "+-");
    if (cell.size() != mark + 4 || whole.empty() || whole.size() > 3 || whole.front() == '0') decimal_ = true;
  }

  void check() const {
    require(!comma_ || decimal_, "line ", line_, ": the comma in ", excerpt(first_),
            " could mark decimals or thousands; save the numbers with decimal points and no thousands separators");
  }

 private:
  std::string first_;
  Index line_ = 0;
  bool comma_ = false;
  bool decimal_ = false;
};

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

/// Reads a table of numbers from CSV, TSV or blank-separated text, as people save it.
///
/// Titles, a header, blank rows, quotes, decimal commas, columns of labels and a row of totals are recognised. Any
/// other cell that is not a finite number, and a row of another length, is an error that names its line.
template <Real S>
Table<S> read_table(std::istream& stream, const CsvOptions& options = {}) {
  const detail::TableLayout layout(detail::read_records(stream), options);
  Table<S> table;
  std::vector<S> values;
  detail::DecimalMarks marks;
  for (Index i = 0; i < layout.rows(); ++i) table.row_names.push_back(detail::read_row(layout, i, marks, values));
  marks.check();
  detail::require(!values.empty(), "line ", layout.line(0), ": the file holds no numbers");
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

template <Real S>
Table<S> read_table(const std::filesystem::path& path, const CsvOptions& options = {}) {
  return detail::read_file(path, [&](std::istream& stream) { return read_table<S>(stream, options); });
}

/// The numbers of `read_table`.
template <Real S>
Matrix<S> read_csv(std::istream& stream, const CsvOptions& options = {}) {
  return read_table<S>(stream, options).values;
}

template <Real S>
Matrix<S> read_csv(const std::filesystem::path& path, const CsvOptions& options = {}) {
  return read_table<S>(path, options).values;
}

}  // namespace latent

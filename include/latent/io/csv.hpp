#pragma once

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

}  // namespace detail

/// Reads a table of numbers from CSV, TSV or blank-separated text, as people save it.
///
/// Titles, a header, blank rows, quotes, decimal commas and a first column of names are recognised. Any other cell that
/// is not a finite number, and a row of another length, is an error that names its line.
template <Real S>
Table<S> read_table(std::istream& stream, const CsvOptions& options = {}) {
  const detail::TableLayout layout(detail::read_records(stream), options);
  const Index width = std::ssize(layout.cells(0));
  const Index first = layout.has_row_names() ? 1 : 0;
  Table<S> table;
  std::vector<S> values;
  detail::DecimalMarks marks;
  for (Index i = 0; i < layout.rows(); ++i) {
    std::vector<std::string> cells = layout.cells(i);
    detail::require(std::ssize(cells) == width, "line ", layout.line(i), ": the row has ", cells.size(),
                    " cells, but line ", layout.line(0), " has ", width);
    for (Index j = first; j < width; ++j) {
      const std::optional<double> value = detail::parse_cell(cells[j]);
      if (!value || !detail::fits<S>(*value)) {
        detail::reject("line ", layout.line(i), ": column ", j + 1, " is ",
                       cells[j].empty() ? "empty" : detail::excerpt(cells[j]), ", but must be a finite number");
      }
      marks.see(cells[j], layout.line(i));
      values.push_back(static_cast<S>(*value));
    }
    if (first == 1) table.row_names.push_back(std::move(cells.front()));
  }
  marks.check();

  const std::vector<std::string>& header = layout.header();
  detail::require(std::ssize(header) <= width, "line ", layout.line(0), ": the row has ", width,
                  " cells, but the header has ", header.size());
  if (std::ssize(header) >= width - first) table.column_names.assign(header.end() - (width - first), header.end());
  table.values = Matrix<S>::Map(values.data(), layout.rows(), width - first);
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

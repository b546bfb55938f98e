#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/io/csv.hpp>
#include <latent/io/files.hpp>
#include <ostream>
#include <string>
#include <string_view>

namespace latent {

/// Quoted, and behind an apostrophe if a spreadsheet would run it as a formula.
inline std::string csv_text(std::string_view text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

/// Writes a table with commas, and with every digit that its numbers need. Row names need column names.
template <Real S>
void write_csv(std::ostream& stream, const Table<S>& table) {
  const auto& [values, column_names, row_names, set_aside] = table;
  const bool named_rows = !row_names.empty();
  require(std::ssize(column_names) == values.cols() || (column_names.empty() && !named_rows), "the table has ",
          column_names.size(), " column names, but ", values.cols(), " columns");
  require(!named_rows || std::ssize(row_names) == values.rows(), "the table has ", row_names.size(), " row names, but ",
          values.rows(), " rows");
  const auto separator = [&](Index j) { return j > 0 || named_rows ? "," : ""; };
  for (Index j = 0; j < std::ssize(column_names); ++j) stream << separator(j) << csv_text(column_names[j]);
  if (!column_names.empty()) stream << '\n';
  for (Index i = 0; i < values.rows(); ++i) {
    if (named_rows) stream << csv_text(row_names[i]);
    for (Index j = 0; j < values.cols(); ++j) stream << separator(j) << shortest(values(i, j));
    stream << '\n';
  }
}

/// Writes the file whole or not at all.
template <Real S>
void write_csv(const std::filesystem::path& path, const Table<S>& table) {
  detail::write_file(path, [&](std::ostream& stream) { write_csv(stream, table); });
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

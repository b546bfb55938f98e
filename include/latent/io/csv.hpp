#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <istream>
#include <latent/core/fields.hpp>
#include <latent/io/files.hpp>
#include <latent/io/frame.hpp>
#include <latent/io/table_layout.hpp>
#include <string>
#include <vector>

namespace latent {

template <Real S>
struct Table {
  Matrix<S> values = {};
  /// Each is empty if the file has none.
  std::vector<std::string> column_names = {};
  std::vector<std::string> row_names = {};
  /// The lines and columns of the file that are not among the values.
  std::vector<SetAside> set_aside = {};
  LATENT_FIELDS(values, column_names, row_names, set_aside);
};

/// These columns of a frame, or by default its chosen numbers, as the values, and its labels, joined by blanks, as the
/// rows' names.
template <Real S>
Table<S> table_of(Frame&& frame, std::vector<Index> columns = {});

/// Reads a table of numbers from CSV, TSV or blank-separated text, as people save it.
///
/// Titles, a header, blank rows, quotes, decimal commas, columns of labels and a row of totals are recognised. Any
/// other cell that is not a finite number, and a row of another length, is an error that names its line.
template <Real S>
Table<S> read_table(std::istream& stream, const CsvOptions& options = {}) {
  return table_of<S>(Frame(Text(read_all(stream)), options));
}

template <Real S>
Table<S> read_table(const std::filesystem::path& path, const CsvOptions& options = {}) {
  return naming_file(path, [&] { return table_of<S>(Frame(Text::of_file(path), options)); });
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

#ifndef LATENT_COMPILED
#include <latent/io/detail/csv-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <latent/io/csv.hpp>
#include <vector>

namespace examples {

/// A matrix from a user's file. It is sparse if `sparse` has rows, and otherwise in `table`.
struct MatrixFile {
  latent::Table<double> table = {};
  latent::SparseMatrix<double> sparse = {};
  /// An npy array's sizes. All but the last index run along the table's rows.
  std::vector<latent::Index> shape = {};
};

/// Reads .npy, .mtx, or else delimited text. Any of them may be gzipped.
MatrixFile read_matrix(const std::filesystem::path& path, const latent::CsvOptions& options = {});

struct ColumnOptions {
  std::vector<std::string> ignored = {};
  bool header = false;
};

/// Adds --ignore and --header.
void add_column_options(CLI::App& app, ColumnOptions& options);

/// The same as a dense table in which every column has a name: its number from 1, if the file gives none.
latent::Table<double> read_dense_table(const std::filesystem::path& path, const ColumnOptions& options);

/// Takes a column out of a table, by its name in any letter case.
latent::Vector<double> take_column(latent::Table<double>& table, const std::string& name);

/// Shows the columns that will be used, so that an id or a label among them is noticed.
void print_columns(const latent::Table<double>& table);

}  // namespace examples

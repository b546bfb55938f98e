#pragma once

#include <filesystem>
#include <latent/io/csv.hpp>
#include <vector>

#include "support/table_options.hpp"

namespace examples {

/// A matrix from a user's file. It is sparse if `sparse` has rows, and otherwise in `table`, which names both.
struct MatrixFile {
  latent::Table<double> table = {};
  latent::SparseMatrix<double> sparse = {};
  /// An npy array's sizes. All but the last index run along the table's rows.
  std::vector<latent::Index> shape = {};
};

/// By its extension or its first word.
bool is_matrix_market(const std::filesystem::path& path, std::string_view text);

/// Whether it is .npy, .mtx or a 10x folder.
bool is_matrix_format(const std::filesystem::path& path);

/// Applies --columns, --ignore and --transpose to a matrix that did not come from delimited text.
void arrange(MatrixFile& file, const TableOptions& options);

/// Reads .npy, Matrix Market, a 10x folder as cells x genes, or else delimited text. Any file may be gzipped.
/// `also` names a column to take whatever the options choose. It says what it sets aside.
MatrixFile read_matrix(const std::filesystem::path& path, const TableOptions& options, const std::string& also = {});

/// The numbers of delimited text, in the same way. Columns with no heading are named by their places.
latent::Table<double> table_of(latent::Frame&& frame, const TableOptions& options, const std::string& also = {});

/// The same as a dense table in which every column has a name.
latent::Table<double> read_dense_table(const std::filesystem::path& path, const TableOptions& options,
                                       const std::string& also = {});

/// Refuses a sparse file whose largest index would cost far more memory than its entries do.
void check_extent(latent::Index extent, latent::Index entries);

/// Takes a column out of a table, by its name in any letter case.
latent::Vector<double> take_column(latent::Table<double>& table, const std::string& name);

/// Shows the columns that will be used, so that an id or a label among them is noticed.
void print_columns(const latent::Table<double>& table);

}  // namespace examples

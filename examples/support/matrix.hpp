#pragma once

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

}  // namespace examples

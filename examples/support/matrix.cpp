#include "support/matrix.hpp"

#include <iostream>
#include <latent/io/matrix_market.hpp>
#include <latent/io/npy.hpp>

#include "support/input.hpp"

namespace examples {

MatrixFile read_matrix(const std::filesystem::path& path, const latent::CsvOptions& options) {
  return read_input(path, [&](std::istream& stream) -> MatrixFile {
    if (extension_of(path) == ".mtx") return {.sparse = latent::read_matrix_market<double>(stream)};
    if (extension_of(path) != ".npy") return {.table = latent::read_table<double>(stream, options)};
    latent::NpyArray<double> array = latent::read_npy_array<double>(stream);
    return {.table = {std::move(array.values)}, .shape = array.shape};
  });
}

void add_column_options(CLI::App& app, ColumnOptions& options) {
  app.add_option("--ignore", options.ignored,
                 "A table's column to leave out, by name, or by number from 1 if there is no header; may be repeated")
      ->allow_extra_args(false);
  app.add_flag("--header", options.header, "The table's first row is a header even if it holds numbers");
}

latent::Table<double> read_dense_table(const std::filesystem::path& path, const ColumnOptions& options) {
  MatrixFile file = read_matrix(
      path, {.header = options.header ? latent::Header::present : latent::Header::detect, .ignored = options.ignored});
  latent::require(file.sparse.rows() == 0 && file.shape.size() <= 2, path.string(),
                  ": must be a dense table with two dimensions");
  if (!file.table.column_names.empty()) return std::move(file.table);
  for (latent::Index j = 0; j < file.table.values.cols(); ++j) file.table.column_names.push_back(std::to_string(j + 1));
  latent::naming_file(path, [&] {
    for (const std::string& name : options.ignored) take_column(file.table, name);
  });
  return std::move(file.table);
}

latent::Vector<double> take_column(latent::Table<double>& table, const std::string& name) {
  using latent::ascii_lower;
  const auto found = std::ranges::find(table.column_names, ascii_lower(name), ascii_lower);
  latent::require(found != table.column_names.end(), "it has no column of numbers named ", latent::excerpt(name));
  const latent::Index j = found - table.column_names.begin();
  latent::Vector<double> column = table.values.col(j);
  const latent::Index later = table.values.cols() - j - 1;
  table.values.middleCols(j, later) = table.values.rightCols(later).eval();
  table.values.conservativeResize(Eigen::NoChange, j + later);
  table.column_names.erase(found);
  return column;
}

void print_columns(const latent::Table<double>& table) {
  constexpr latent::Index most_shown = 6;
  const latent::Index count = table.values.cols();
  std::cout << table.values.rows() << " rows, " << count << " columns:";
  for (latent::Index j = 0; j < count; ++j) {
    const bool shown = j < most_shown || j + 1 == count;
    if (shown || j == most_shown) std::cout << ' ' << (shown ? latent::excerpt(table.column_names[j]) : "...");
  }
  std::cout << '\n';
}

}  // namespace examples

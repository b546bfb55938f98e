#include "support/matrix.hpp"

#include <iostream>
#include <latent/io/matrix_market.hpp>
#include <latent/io/npy.hpp>

#include "support/input.hpp"
#include "support/tenx.hpp"

namespace examples {
namespace {

using latent::Index;

void transpose(latent::Table<double>& table) {
  table.values.transposeInPlace();
  std::swap(table.row_names, table.column_names);
}

void keep_columns(MatrixFile& file, const latent::CsvOptions& options) {
  std::vector<std::string> names = std::exchange(file.table.column_names, {});
  names.resize(std::max(file.table.values.cols(), file.sparse.cols()));
  const std::vector<Index> columns = latent::choose_columns(names, options);
  latent::SparseMatrix<double> selection(std::ssize(columns), std::ssize(names));
  latent::Matrix<double> values(file.table.values.rows(), std::ssize(columns));
  for (Index j = 0; j < values.cols(); ++j) {
    selection.insert(j, columns[j]) = 1;
    if (values.rows() > 0) values.col(j) = file.table.values.col(columns[j]);
    file.table.column_names.push_back(names[columns[j]].empty() ? std::to_string(columns[j] + 1) : names[columns[j]]);
  }
  if (file.sparse.rows() > 0) file.sparse = file.sparse * selection.transpose();
  file.table.values = std::move(values);
}

}  // namespace

bool is_matrix_market(const std::filesystem::path& path, std::string_view text) {
  return extension_of(path) == ".mtx" ||
         latent::ascii_lower(text.substr(0, 20)).find("%%matrixmarket") != std::string::npos;
}

bool is_matrix_format(const std::filesystem::path& path) {
  return extension_of(path) == ".npy" || extension_of(path) == ".mtx" || is_10x_folder(path);
}

void arrange(MatrixFile& file, const TableOptions& options) {
  if (!options.csv.columns.empty() || !options.csv.ignored.empty()) keep_columns(file, options.csv);
  if (!options.transpose) return;
  transpose(file.table);
  file.sparse = latent::SparseMatrix<double>(file.sparse.transpose());
  file.shape.clear();
}

MatrixFile read_matrix(const std::filesystem::path& path, const TableOptions& options, const std::string& also) {
  MatrixFile file = is_10x_folder(path) ? read_10x(path) : MatrixFile();
  return latent::naming_file(path, [&] {
    if (extension_of(path) == ".npy") {
      std::istringstream stream(read_bytes(path));
      latent::NpyArray<double> array = latent::read_npy_array<double>(stream);
      file = {.table = {std::move(array.values)}, .shape = array.shape};
    } else if (!is_10x_folder(path)) {
      latent::Text text = read_text(path, options.encoding);
      if (!is_matrix_market(path, text.view()))
        return MatrixFile{table_of(latent::Frame(std::move(text), options.csv), options, also)};
      std::istringstream stream = stream_of(text);
      file.sparse = latent::read_matrix_market<double>(stream);
      check_extent(std::max(file.sparse.rows(), file.sparse.cols()), file.sparse.nonZeros());
    }
    TableOptions wider = options;
    if (!also.empty() && !options.transpose && !options.csv.columns.empty() &&
        std::ranges::count(options.csv.columns, also) == 0)
      wider.csv.columns.push_back(also);
    arrange(file, wider);
    return std::move(file);
  });
}

latent::Table<double> table_of(latent::Frame&& frame, const TableOptions& options, const std::string& also) {
  std::vector<Index> columns = frame.chosen({latent::ColumnType::number});
  const Index extra = also.empty() || options.transpose ? -1 : latent::find_column(frame.headings(), also);
  if (extra >= 0 && std::ranges::count(columns, extra) == 0) columns.push_back(extra);
  const bool has_header = frame.has_header();
  latent::Table<double> table = latent::table_of<double>(std::move(frame), columns);
  print_set_aside(table.set_aside);
  for (const Index j : has_header || options.transpose ? std::vector<Index>() : columns)
    table.column_names.push_back(std::to_string(j + 1));
  if (options.transpose) transpose(table);
  return table;
}

latent::Table<double> read_dense_table(const std::filesystem::path& path, const TableOptions& options,
                                       const std::string& also) {
  auto [table, sparse, shape] = read_matrix(path, options, also);
  latent::require(shape.size() <= 2, path.string(), ": must be a table with two dimensions");
  // Memory must follow what the file holds. Counts of genes, among the sparsest tables, fill a twentieth.
  const double cells = static_cast<double>(sparse.rows()) * static_cast<double>(sparse.cols());
  latent::require(cells <= 0x1p22 + 1000.0 * static_cast<double>(sparse.nonZeros()), path.string(), ": is ",
                  sparse.rows(), " x ", sparse.cols(), " with only ", sparse.nonZeros(),
                  " entries, which is too sparse for a dense table");
  if (sparse.rows() > 0) table.values = sparse;
  while (std::ssize(table.column_names) < table.values.cols())
    table.column_names.push_back(std::to_string(table.column_names.size() + 1));
  return table;
}

void check_extent(Index extent, Index entries) {
  // A fit holds some numbers for every index, used or not. Hashed words leave most of theirs unused.
  latent::require(extent / 64 <= (1 << 11) + entries, "its largest index is ", extent, ", but it has only ", entries,
                  " entries; number them without such gaps");
}

latent::Vector<double> take_column(latent::Table<double>& table, const std::string& name) {
  const auto found = std::ranges::find(table.column_names, latent::ascii_lower(name), latent::ascii_lower);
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

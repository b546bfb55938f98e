#include "support/tenx.hpp"

#include <latent/io/matrix_market.hpp>
#include <map>

#include "support/input.hpp"

namespace examples {
namespace {

/// Archives put a sample's name before the file's own, and may have packed it.
std::filesystem::path find_part(const std::filesystem::path& folder, const std::string& name) {
  std::filesystem::path found;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    const std::string own = latent::ascii_lower(file.filename().string());
    if (own.starts_with('.') || !(own.ends_with(name) || own.ends_with(name + ".gz"))) continue;
    latent::require(found.empty() || file.stem() == found.filename() || found.stem() == file.filename(),
                    folder.string(), ": holds more than one ", name, "; give each sample a folder");
    if (found.empty() || own.ends_with(name)) found = file;
  }
  return found;
}

/// The second column, if there is one. A name that repeats gets the first column's id after it.
std::vector<std::string> read_labels(const std::filesystem::path& file, latent::Index count) {
  return latent::naming_file(file, [&] {
    const latent::Frame frame(read_text(file, {}), {.separator = '\t', .header = latent::Header::absent});
    latent::require(frame.rows() == count, "has ", frame.rows(), " names, but the matrix needs ", count);
    std::map<std::string, int> uses;
    const std::vector<std::string> ids = frame.text(0);
    std::vector<std::string> names = frame.cols() > 1 ? frame.text(1) : ids;
    for (latent::Index i = 0; i < count; ++i) {
      if (uses[names[i]]++ > 0) names[i] += "_" + ids[i];
    }
    return names;
  });
}

}  // namespace

bool is_10x_folder(const std::filesystem::path& path) {
  return std::filesystem::is_directory(path) && !find_part(path, "matrix.mtx").empty();
}

MatrixFile read_10x(const std::filesystem::path& folder) {
  const std::filesystem::path features = find_part(folder, "features.tsv");
  const std::filesystem::path genes = features.empty() ? find_part(folder, "genes.tsv") : features;
  const std::filesystem::path barcodes = find_part(folder, "barcodes.tsv");
  latent::require(!genes.empty() && !barcodes.empty(), folder.string(),
                  ": beside matrix.mtx, a 10x folder must hold barcodes.tsv, and features.tsv or genes.tsv");
  MatrixFile file;
  file.sparse = stream_input(find_part(folder, "matrix.mtx"), [](std::istream& stream) {
                  return latent::read_matrix_market<double>(stream);
                }).transpose();
  file.table.row_names = read_labels(barcodes, file.sparse.rows());
  file.table.column_names = read_labels(genes, file.sparse.cols());
  return file;
}

}  // namespace examples

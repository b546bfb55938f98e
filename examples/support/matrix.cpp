#include "support/matrix.hpp"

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

}  // namespace examples

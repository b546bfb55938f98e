#include "support/input.hpp"

#include <zlib.h>

#include <latent/io/line_reader.hpp>
#include <memory>

namespace examples {

std::string read_bytes(const std::filesystem::path& path) {
  latent::detail::require(!std::filesystem::is_directory(path), "is a folder, but must be a file");
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.string().c_str(), "rb"), gzclose);
  if (!file) latent::detail::reject("cannot be opened: ", std::generic_category().message(errno));
  std::string bytes;
  std::string piece(1U << 16U, '\0');
  for (int count = 0; (count = gzread(file.get(), piece.data(), piece.size())) > 0;) bytes.append(piece, 0, count);
  int status = Z_OK;
  gzerror(file.get(), &status);
  latent::detail::require(status == Z_OK, "is damaged or cut short after ", bytes.size(), " bytes");
  return bytes;
}

std::string extension_of(const std::filesystem::path& path) {
  const std::filesystem::path name = latent::detail::ascii_lower(path.filename().string());
  return (name.extension() == ".gz" ? name.stem() : name).extension().string();
}

}  // namespace examples

#include "support/input.hpp"

#include <zlib.h>

#include <latent/io/line_reader.hpp>
#include <memory>

namespace examples {
namespace {

class GzipStream : private std::streambuf, public std::istream {
 public:
  explicit GzipStream(const std::filesystem::path& path)
      : std::istream(this), file_(gzopen(path.c_str(), "rb"), gzclose) {
    if (!file_) latent::reject("cannot be opened: ", std::generic_category().message(errno));
    exceptions(badbit);
  }

 private:
  int underflow() override {
    const int count = gzread(file_.get(), piece_.data(), piece_.size());
    int status = Z_OK;
    gzerror(file_.get(), &status);
    latent::require(status == Z_OK, "is damaged or cut short after ", gztell(file_.get()), " bytes");
    setg(piece_.data(), piece_.data(), piece_.data() + count);
    return count > 0 ? static_cast<unsigned char>(piece_[0]) : EOF;
  }

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::string piece_ = std::string(1U << 16U, '\0');
};

}  // namespace

std::unique_ptr<std::istream> open_input(const std::filesystem::path& path) {
  latent::require(!std::filesystem::is_directory(path), "is a folder, but must be a file");
  return std::make_unique<GzipStream>(path);
}

std::string read_bytes(const std::filesystem::path& path) {
  return {std::istreambuf_iterator<char>(*open_input(path)), {}};
}

std::string extension_of(const std::filesystem::path& path) {
  const std::filesystem::path name = latent::ascii_lower(path.filename().string());
  return (name.extension() == ".gz" ? name.stem() : name).extension().string();
}

}  // namespace examples

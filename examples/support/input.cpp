#include "support/input.hpp"

#include <iconv.h>
#include <utf8proc.h>
#include <zlib.h>

#include <cstring>
#include <memory>

namespace examples {
namespace {

class GzipStream : private std::streambuf, public std::istream {
 public:
  explicit GzipStream(const std::filesystem::path& path)
      : std::istream(this), file_(gzopen(path.c_str(), "rb"), gzclose) {
    if (!file_) latent::reject("cannot be opened: ", std::generic_category().message(errno));
    exceptions(badbit);
    std::error_code is_pipe;
    if (const auto size = std::filesystem::file_size(path, is_pipe); !is_pipe)
      size_ = static_cast<std::streamsize>(size);
  }

  [[nodiscard]] bool is_large_plain_file() const { return size_ > 1 << 24 && gzdirect(file_.get()) != 0; }

 private:
  std::streamsize showmanyc() override { return gzdirect(file_.get()) != 0 ? size_ - gztell(file_.get()) : 0; }

  int underflow() override {
    const int count = gzread(file_.get(), piece_.data(), piece_.size());
    int status = Z_OK;
    gzerror(file_.get(), &status);
    latent::require(status == Z_OK, "is damaged or cut short after ", gztell(file_.get()), " bytes");
    // Real data shrinks 3 to 50 times, and one line repeated 200 to 1000 times. That would fill the memory.
    constexpr z_off_t always_read = 1 << 26;
    latent::require(size_ == 0 || gztell(file_.get()) <= std::max(always_read, 100 * gzoffset(file_.get())),
                    "unpacks to over 64 MiB and over 100 times its size; if it is sound, unpack it first");
    setg(piece_.data(), piece_.data(), piece_.data() + count);
    return count > 0 ? static_cast<unsigned char>(piece_[0]) : EOF;
  }

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::streamsize size_ = 0;
  std::string piece_ = std::string(1U << 16U, '\0');
};

std::vector<std::filesystem::path> opened;

void check_utf8(std::string_view text) {
  const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (std::size_t at = 0; at < text.size(); ++at) {
    for (std::uint64_t word = 0; at + 8 < text.size(); at += 8) {
      std::memcpy(&word, bytes + at, 8);
      if (((word | (word - 0x0101010101010101)) & 0x8080808080808080) != 0) break;  // past ASCII, or zero
    }
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(bytes + at, std::ssize(text.substr(at)), &character);
    if (character <= 0) {
      latent::reject("line ", 1 + std::ranges::count(text.substr(0, at), '\n'),
                     ": this is not UTF-8 text; if it is text, name its "
                     "encoding, as in --encoding ",
                     text.find('\0') == std::string_view::npos ? "windows-1252" : "UTF-16");
    }
    at += size - 1;
  }
}

std::unique_ptr<GzipStream> open_gzip(const std::filesystem::path& path) {
  latent::require(!std::filesystem::is_directory(path), "is a folder, but must be a file");
  opened.push_back(path);
  return std::make_unique<GzipStream>(path);
}

}  // namespace

std::unique_ptr<std::istream> open_input(const std::filesystem::path& path) { return open_gzip(path); }

std::string read_bytes(const std::filesystem::path& path) { return latent::read_all(*open_input(path)); }

latent::Text read_text(const std::filesystem::path& path, const std::string& encoding) {
  const std::unique_ptr<GzipStream> stream = open_gzip(path);
  if (encoding.empty() && stream->is_large_plain_file()) {
    latent::Text text = latent::Text::of_file(path);
    check_utf8(text.view());
    return text;
  }
  std::string bytes = latent::read_all(*stream);
  if (encoding.empty()) {
    check_utf8(bytes);
    return latent::Text(std::move(bytes));
  }
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  latent::require(reinterpret_cast<std::intptr_t>(converter) != -1, "the encoding ", latent::excerpt(encoding),
                  " is not known; `iconv -l` lists those that are");
  std::string text(3 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  latent::require(unread == 0, "line ", 1 + std::ranges::count(text, '\n'), ": this is not in the encoding ", encoding);
  return latent::Text(std::move(text));
}

std::istringstream stream_of(const latent::Text& text) { return std::istringstream(std::string(text.view())); }

const std::vector<std::filesystem::path>& inputs() { return opened; }

std::string extension_of(const std::filesystem::path& path) {
  const std::filesystem::path name = latent::ascii_lower(path.filename().string());
  return (name.extension() == ".gz" ? name.stem() : name).extension().string();
}

}  // namespace examples

#pragma once

#include <filesystem>
#include <latent/io/files.hpp>
#include <latent/io/text.hpp>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

namespace examples {

/// A file, unpacked as it is read if it is gzipped. Damage throws `InvalidInput`, and so does unpacking beyond
/// all reason.
std::unique_ptr<std::istream> open_input(const std::filesystem::path& path);

/// All of such a file.
std::string read_bytes(const std::filesystem::path& path);

/// The same as UTF-8 lines. With no `encoding`, it must be UTF-8 already.
latent::Text read_text(const std::filesystem::path& path, const std::string& encoding);

/// The same for the readers that take a stream.
std::istringstream stream_of(const latent::Text& text);

/// Every file that has been opened so far.
const std::vector<std::filesystem::path>& inputs();

/// The extension in lower case, looking past ".gz".
std::string extension_of(const std::filesystem::path& path);

/// Calls read(stream) on a file that may be gzipped, and names the file in any error.
template <std::invocable<std::istringstream&> Read>
auto read_input(const std::filesystem::path& path, const Read& read) {
  return latent::naming_file(path, [&] {
    std::istringstream stream(read_bytes(path));
    return read(stream);
  });
}

/// The same for a file that may not fit in memory, with a stream that cannot seek.
template <std::invocable<std::istream&> Read>
auto stream_input(const std::filesystem::path& path, const Read& read) {
  return latent::naming_file(path, [&] { return read(*open_input(path)); });
}

}  // namespace examples

#pragma once

#include <filesystem>
#include <latent/io/files.hpp>
#include <sstream>
#include <string>

namespace examples {

/// A file's bytes, unpacked if it is gzipped.
std::string read_bytes(const std::filesystem::path& path);

/// The extension in lower case, looking past ".gz".
std::string extension_of(const std::filesystem::path& path);

/// Calls read(stream) on a file that may be gzipped, and names the file in any error.
template <std::invocable<std::istringstream&> Read>
auto read_input(const std::filesystem::path& path, const Read& read) {
  return latent::detail::naming_file(path, [&] {
    std::istringstream stream(read_bytes(path));
    return read(stream);
  });
}

}  // namespace examples

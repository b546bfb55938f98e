#pragma once

#include <zlib.h>

#include <array>
#include <sstream>

#include "support/testing.hpp"

namespace latent {

inline std::stringstream gunzipped(const std::filesystem::path& path) {
  gzFile file = gzopen(path.string().c_str(), "rb");
  REQUIRE(file != nullptr);
  std::stringstream bytes;
  std::array<char, 4096> piece{};
  for (int size = 0; (size = gzread(file, piece.data(), piece.size())) > 0;) bytes.write(piece.data(), size);
  gzclose(file);
  return bytes;
}

}  // namespace latent

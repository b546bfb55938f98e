#pragma once

#include <cstdint>
#include <filesystem>
#include <latent/core/types.hpp>
#include <ostream>
#include <vector>

namespace examples {

/// Pixels from 0 to 255.
struct Image {
  /// Grey, or red, green and blue.
  std::vector<latent::Matrix<double>> colours = {};
  /// Empty if the image is opaque.
  latent::Matrix<double> alpha = {};
};

/// Whether the extension is that of a format that `read_image` knows.
bool is_image(const std::filesystem::path& path);

/// Reads PNG, JPEG, BMP, or binary PGM or PPM, of at most 2^26 pixels.
Image read_image(const std::filesystem::path& path);

/// Writes rows of pixels whose channels are side by side.
void write_png(std::ostream& stream, const std::uint8_t* pixels, latent::Index height, latent::Index width,
               latent::Index channels);

/// Rounds and clips to 8 bits.
void write_png(std::ostream& stream, const Image& image);

/// Each row as a tile of this width, in a grid. Zero is mid-grey, and each tile has the full contrast.
Image tiles_of(const latent::Matrix<double>& rows, latent::Index width);

}  // namespace examples

#include "support/images.hpp"

#define STBI_NO_STDIO
#define STBI_NO_GIF
#define STBI_NO_HDR
#define STBI_NO_LINEAR
#define STBI_NO_PIC
#define STBI_NO_PSD
#define STBI_NO_TGA
#define STB_IMAGE_IMPLEMENTATION
#include <stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>

#include "support/input.hpp"

namespace examples {
namespace {

/// The value of white, which follows the width and the height. stb reads it, but does not apply it.
int pnm_maximum(const std::string& file) {
  std::istringstream header(file.substr(2));
  int number = 0;
  for (int field = 0; field < 3; ++field) {
    for (std::string comment; (header >> std::ws).peek() == '#';) std::getline(header, comment);
    header >> number;
  }
  latent::require(number > 0, "its maximum value must be positive");
  return number;
}

}  // namespace

bool is_image(const std::filesystem::path& path) {
  return std::set<std::string>{".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm"}.contains(extension_of(path));
}

Image read_image(const std::filesystem::path& path) {
  using latent::Index;
  using latent::require;
  return latent::naming_file(path, [&] {
    const std::string file = read_bytes(path);
    const auto* const bytes = reinterpret_cast<const stbi_uc*>(file.data());
    const int size = static_cast<int>(std::min<std::size_t>(file.size(), 1U << 30U));
    int width = 0;
    int height = 0;
    int channels = 0;
    require(stbi_info_from_memory(bytes, size, &width, &height, &channels) != 0,
            "it is not a PNG, JPEG, BMP, or binary PGM or PPM image");
    const Index area = Index{width} * height;
    require(0 < area && area <= 1 << 26, "it has ", width, " x ", height, " pixels, but must have 1 to 2^26");
    // stb neither notices a short PGM or PPM nor orders the bytes of a deep one.
    require(file[0] != 'P' || (size > area * channels && stbi_is_16_bit_from_memory(bytes, size) == 0),
            "it is cut short, or has 16 bits a pixel; those are read only from PNG");
    const std::unique_ptr<stbi_us, void (*)(void*)> pixels(
        stbi_load_16_from_memory(bytes, size, &width, &height, &channels, 0), stbi_image_free);
    if (pixels == nullptr) latent::reject("it is damaged: ", stbi_failure_reason());

    const double white = file[0] == 'P' ? 257 * pnm_maximum(file) : 65535;
    Image image{{static_cast<std::size_t>(channels), latent::Matrix<double>(height, width)}};
    for (Index e = 0; e < area * channels; ++e)
      image.colours[e % channels].data()[e / channels] = pixels.get()[e] / (white / 255);
    if (channels % 2 == 0) {
      image.alpha = image.colours.back();
      image.colours.pop_back();
    }
    return image;
  });
}

void write_png(std::ostream& stream, const std::uint8_t* pixels, latent::Index height, latent::Index width,
               latent::Index channels) {
  const auto write = [](void* out, void* bytes, int size) {
    static_cast<std::ostream*>(out)->write(static_cast<const char*>(bytes), size);
  };
  if (stbi_write_png_to_func(write, &stream, width, height, channels, pixels, channels * width) == 0)
    throw std::bad_alloc();
}

void write_png(std::ostream& stream, const Image& image) {
  std::vector<latent::Matrix<double>> planes = image.colours;
  if (image.alpha.size() > 0) planes.push_back(image.alpha);
  const latent::Index channels = std::ssize(planes);
  std::vector<std::uint8_t> pixels(channels * planes[0].size());
  for (latent::Index e = 0; e < std::ssize(pixels); ++e) {
    pixels[e] = std::lround(std::clamp(planes[e % channels].data()[e / channels], 0.0, 255.0));
  }
  write_png(stream, pixels.data(), planes[0].rows(), planes[0].cols(), channels);
}

Image tiles_of(const latent::Matrix<double>& rows, latent::Index width) {
  using latent::Index;
  constexpr Index gap = 2;
  const Index height = rows.cols() / width;
  const Index zoom = std::max<Index>(1, 48 / std::max(width, height));
  const Index across = std::ceil(std::sqrt(static_cast<double>(rows.rows())));
  latent::Matrix<double> grid = latent::Matrix<double>::Constant(
      gap + (rows.rows() + across - 1) / across * (zoom * height + gap), gap + across * (zoom * width + gap), 255);
  for (Index j = 0; j < rows.rows(); ++j) {
    const double gain = 127.5 / rows.row(j).cwiseAbs().maxCoeff();
    for (Index t = 0; t < rows.cols(); ++t) {
      grid.block(gap + j / across * (zoom * height + gap) + t / width * zoom,
                 gap + j % across * (zoom * width + gap) + t % width * zoom, zoom, zoom)
          .setConstant(127.5 + gain * rows(j, t));
    }
  }
  return {{grid}};
}

}  // namespace examples

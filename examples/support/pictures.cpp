#include "support/pictures.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <latent/core/errors.hpp>
#include <numeric>

namespace examples {
namespace {

using Colour = std::array<std::uint8_t, 3>;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
Colour line_colour(latent::Index j) {
  constexpr std::array<Colour, 7> colours{
      {{0, 114, 178}, {213, 94, 0}, {0, 158, 115}, {204, 121, 167}, {230, 159, 0}, {86, 180, 233}, {0, 0, 0}}};
  return colours[j % std::ssize(colours)];
}

std::string stroke(latent::Index j) {
  const Colour c = line_colour(j);
  return latent::detail::concat("fill='none' stroke-width='2' stroke='rgb(", +c[0], ',', +c[1], ',', +c[2],
                                ")' stroke-dasharray='", j < 7 ? "none" : std::to_string(2 * (j / 7)), "'");
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>') {
      escaped += latent::detail::concat("&#", static_cast<int>(c), ';');
    } else {
      escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return escaped;
}

/// Maps a range of values to a range of pixels.
struct Axis {
  double low;
  double high;
  double start;
  double end;

  double operator()(double value) const {
    return start + (end - start) * (high > low ? (value - low) / (high - low) : 0.5);
  }

  /// About five round values.
  [[nodiscard]] std::vector<double> ticks() const {
    if (high <= low) return {low};
    double step = std::pow(10, std::floor(std::log10((high - low) / 3)));
    if (const double count = (high - low) / step; count > 8) step *= count > 16 ? 5 : 2;
    std::vector<double> values;
    for (int i = 0; i < 10 && (std::ceil(low / step) + i) * step <= high; ++i) {
      values.push_back((std::ceil(low / step) + i) * step);
    }
    return values;
  }
};

constexpr double plot_height = 300;

void draw_plot(std::ostream& svg, const LinePlot& plot, double top) {
  std::vector<double> places = plot.x;
  if (places.empty()) {
    places.resize(plot.y.cols());
    std::iota(places.begin(), places.end(), plot.first_number);
  }
  const auto [first, last] = std::minmax_element(places.begin(), places.end());
  const Axis x{*first, *last, 80, 700};
  const Axis y{std::min(0.0, plot.y.minCoeff()), std::max(0.0, plot.y.maxCoeff()), top + plot_height - 30, top + 40};
  svg << "<text x='80' y='" << top + 25 << "' font-size='16'>" << xml_text(plot.title) << "</text>\n";
  for (const double tick : y.ticks()) {
    svg << "<path d='M80 " << y(tick) << "H700' stroke='#ddd'/><text x='72' y='" << y(tick) + 4
        << "' text-anchor='end'>" << tick << "</text>\n";
  }
  for (const double tick : x.ticks()) {
    svg << "<text x='" << x(tick) << "' y='" << y.start + 18 << "' text-anchor='middle'>" << tick << "</text>\n";
  }
  for (latent::Index j = 0; j < plot.y.rows(); ++j) {
    svg << "<polyline " << stroke(j) << " points='";
    for (latent::Index i = 0; i < plot.y.cols(); ++i) svg << x(places[i]) << ',' << y(plot.y(j, i)) << ' ';
    svg << "'/>\n";
  }
}

/// Black through purple and orange to pale yellow, steadily brighter.
Colour heat(double value) {
  constexpr std::array<Colour, 5> stops{{{0, 0, 5}, {85, 15, 110}, {185, 55, 85}, {250, 140, 10}, {250, 255, 165}}};
  const double place = 4 * std::clamp(value, 0.0, 1.0);
  const int below = std::min(3, static_cast<int>(place));
  Colour colour{};
  for (int c = 0; c < 3; ++c) {
    colour[c] = static_cast<std::uint8_t>(std::lerp(stops[below][c], stops[below + 1][c], place - below));
  }
  return colour;
}

}  // namespace

void write_line_plots(std::ostream& stream, const std::vector<LinePlot>& plots) {
  const latent::Index lines = plots.front().y.rows();
  const double height = std::max<double>(plot_height * std::ssize(plots), 50 + 18 * lines);
  stream << "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='" << height
         << "' font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n";
  for (latent::Index p = 0; p < std::ssize(plots); ++p) draw_plot(stream, plots[p], plot_height * p);
  for (latent::Index j = 0; j < lines; ++j) {
    stream << "<path d='M720 " << 45 + 18 * j << "h25' " << stroke(j) << "/><text x='752' y='" << 49 + 18 * j << "'>"
           << j + plots.front().first_number << "</text>\n";
  }
  stream << "</svg>\n";
}

void write_heat_maps(std::ostream& stream, const std::vector<latent::Matrix<double>>& maps) {
  using latent::Index;
  constexpr Index frame = 5;
  const Index count = std::ssize(maps);
  const Index zoom = std::max<Index>(1, 300 / std::max(maps[0].rows(), maps[0].cols()));
  const Index cell_height = zoom * maps[0].rows() + 2 * frame;
  const Index cell_width = zoom * maps[0].cols() + 2 * frame;
  const Index across = std::min<Index>(count, 4);
  const Index width = across * cell_width;
  const Index height = latent::detail::divide_up(count, across) * cell_height;

  std::vector<Colour> pixels(width * height, Colour{255, 255, 255});
  for (Index j = 0; j < count; ++j) {
    for (Index y = 1; y < cell_height - 1; ++y) {
      for (Index x = 1; x < cell_width - 1; ++x) {
        const bool inside = frame <= std::min({x, y, cell_width - 1 - x, cell_height - 1 - y});
        pixels[(j / across * cell_height + y) * width + j % across * cell_width + x] =
            inside ? heat(maps[j]((y - frame) / zoom, (x - frame) / zoom)) : line_colour(j);
      }
    }
  }
  const auto write = [](void* out, void* bytes, int size) {
    static_cast<std::ostream*>(out)->write(static_cast<const char*>(bytes), size);
  };
  if (stbi_write_png_to_func(write, &stream, width, height, 3, pixels.data(), 3 * width) == 0) throw std::bad_alloc();
}

}  // namespace examples

#include "support/pictures.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <latent/core/errors.hpp>
#include <latent/core/random.hpp>
#include <numbers>
#include <numeric>

#include "support/images.hpp"

namespace examples {
namespace {

using Colour = std::array<std::uint8_t, 3>;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
Colour line_colour(latent::Index j) {
  constexpr std::array<Colour, 7> colours{
      {{0, 114, 178}, {213, 94, 0}, {0, 158, 115}, {204, 121, 167}, {230, 159, 0}, {86, 180, 233}, {0, 0, 0}}};
  return colours[j % std::ssize(colours)];
}

std::string stroke(latent::Index j, int width = 2) {
  const Colour c = line_colour(j);
  return latent::concat("fill='none' stroke-width='", width, "' stroke='rgb(", +c[0], ',', +c[1], ',', +c[2],
                        ")' stroke-dasharray='", j < 7 ? "none" : std::to_string(2 * (j / 7)), "'");
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>') {
      escaped += latent::concat("&#", static_cast<int>(c), ';');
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

void begin_svg(std::ostream& svg, double height) {
  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='" << height
      << "' font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n";
}

void draw_axes(std::ostream& svg, const Axis& x, const Axis& y) {
  for (const double tick : y.ticks()) {
    svg << "<path d='M80 " << y(tick) << "H700' stroke='#ddd'/><text x='72' y='" << y(tick) + 4
        << "' text-anchor='end'>" << tick << "</text>\n";
  }
  for (const double tick : x.ticks()) {
    svg << "<text x='" << x(tick) << "' y='" << y.start + 18 << "' text-anchor='middle'>" << tick << "</text>\n";
  }
}

void draw_legend(std::ostream& svg, latent::Index count, int first_number) {
  for (latent::Index j = 0; j < count; ++j) {
    svg << "<path d='M720 " << 45 + 18 * j << "h25' " << stroke(j) << "/><text x='752' y='" << 49 + 18 * j << "'>"
        << j + first_number << "</text>\n";
  }
}

/// Points around an ellipse, from the Cholesky factor of its covariance.
latent::Matrix<double> outline(const Ellipse& ellipse) {
  const latent::Matrix<double>& c = ellipse.covariance;
  const double a = std::sqrt(c(0, 0));
  const double b = a > 0 ? c(1, 0) / a : 0;
  const Eigen::ArrayXd angles = Eigen::ArrayXd::LinSpaced(61, 0, 2 * std::numbers::pi);
  latent::Matrix<double> points(angles.size(), 2);
  points.col(0) = ellipse.centre[0] + 2 * a * angles.cos();
  points.col(1) = ellipse.centre[1] + 2 * (b * angles.cos() + std::sqrt(std::max(c(1, 1) - b * b, 0.0)) * angles.sin());
  return points;
}

void draw_plot(std::ostream& svg, const LinePlot& plot, double top, double height) {
  std::vector<double> places = plot.x;
  if (places.empty()) {
    places.resize(plot.y.cols());
    std::iota(places.begin(), places.end(), plot.first_number);
  }
  const auto [first, last] = std::minmax_element(places.begin(), places.end());
  const Axis x{*first, *last, 80, 700};
  const Axis y{std::min(0.0, plot.y.minCoeff()), std::max(0.0, plot.y.maxCoeff()), top + height - 30, top + 40};
  svg << "<text x='80' y='" << top + 25 << "' font-size='16'>" << xml_text(plot.title) << "</text>\n";
  draw_axes(svg, x, y);
  for (latent::Index j = 0; j < plot.y.rows(); ++j) {
    svg << "<polyline " << stroke(j, plot.y.cols() > 1000 ? 1 : 2) << " points='";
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
  const double each = lines > 1 ? 300 : 170;
  begin_svg(stream, std::max<double>(each * std::ssize(plots), 50 + 18 * lines));
  for (latent::Index p = 0; p < std::ssize(plots); ++p) draw_plot(stream, plots[p], each * p, each);
  if (lines > 1) draw_legend(stream, lines, plots.front().first_number);
  stream << "</svg>\n";
}

void write_scatter_plot(std::ostream& stream, const ScatterPlot& plot) {
  const latent::Index n = plot.points.rows();
  const latent::Index groups = std::max<latent::Index>(std::ranges::max(plot.groups) + 1, std::ssize(plot.ellipses));
  const auto axis = [&](latent::Index j, double start, double end) {
    const double margin = (plot.points.col(j).maxCoeff() - plot.points.col(j).minCoeff()) / 20;
    return Axis{plot.points.col(j).minCoeff() - margin, plot.points.col(j).maxCoeff() + margin, start, end};
  };
  const Axis x = axis(0, 80, 700);
  const Axis y = axis(1, 560, 40);
  begin_svg(stream, std::max<double>(610, 50 + 18 * groups));
  draw_axes(stream, x, y);
  stream << "<text x='390' y='600' text-anchor='middle'>" << xml_text(plot.x_name) << "</text><text x='20' y='25'>"
         << xml_text(plot.y_name) << "</text>\n";
  // Each group is thinned on its own, so that a small one is not lost.
  std::vector<latent::Index> sizes(groups);
  for (const latent::Index group : plot.groups) ++sizes[group];
  latent::Random random(0);
  for (latent::Index i = 0; i < n; ++i) {
    if (random.below(n) >= std::max<latent::Index>(5000, 100 * n / sizes[plot.groups[i]])) continue;
    stream << "<circle r='1.5' opacity='0.6' cx='" << x(plot.points(i, 0)) << "' cy='" << y(plot.points(i, 1)) << "' "
           << stroke(plot.groups[i]) << "/>\n";
  }
  for (latent::Index j = 0; j < std::ssize(plot.ellipses); ++j) {
    const latent::Matrix<double> points = outline(plot.ellipses[j]);
    stream << "<polyline " << stroke(j) << " points='";
    for (const auto& point : points.rowwise()) stream << x(point[0]) << ',' << y(point[1]) << ' ';
    stream << "'/>\n";
  }
  draw_legend(stream, groups, 0);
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
  const Index height = (count + across - 1) / across * cell_height;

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
  write_png(stream, pixels.front().data(), height, width, 3);
}

}  // namespace examples

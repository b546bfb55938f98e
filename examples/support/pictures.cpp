#include "support/pictures.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <latent/core/errors.hpp>
#include <latent/core/random.hpp>
#include <numbers>

#include "support/images.hpp"

namespace examples {
namespace {

using Colour = std::array<std::uint8_t, 3>;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
Colour line_colour(latent::Index j) {
  constexpr std::array<Colour, 7> colours{
      {{0, 114, 178}, {213, 94, 0}, {0, 158, 115}, {204, 121, 167}, {230, 159, 0}, {86, 180, 233}, {0, 0, 0}}};
  return j < 0 ? Colour{200, 200, 200} : colours[j % std::ssize(colours)];
}

std::string rgb(latent::Index j) {
  const Colour c = line_colour(j);
  return latent::concat("'rgb(", +c[0], ',', +c[1], ',', +c[2], ")'");
}

/// Past the seventh colour, lines are dashed and bars pale.
std::string style(const Series& series, int width) {
  const latent::Index round = std::max<latent::Index>(series.colour, 0) / 7;
  if (series.mark == Mark::bars)
    return latent::concat("fill=", rgb(series.colour), " opacity='", 1 / (1.0 + static_cast<double>(round)), "'");
  return latent::concat("fill='none' stroke-width='", width, "' stroke=", rgb(series.colour), " stroke-dasharray='",
                        round == 0 ? "none" : std::to_string(2 * round), "'");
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

  void cover(double least, double most) {
    low = std::min(low, least);
    high = std::max(high, most);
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

void draw_text(std::ostream& svg, double x, double y, std::string_view anchor, std::string_view text, int size = 12) {
  svg << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "' font-size='" << size << "'>"
      << xml_text(text) << "</text>\n";
}

void draw_series(std::ostream& svg, const Series& series, const Axis& x, const Axis& y) {
  const latent::Index n = series.x.size();
  if (series.mark == Mark::line) {
    svg << "<polyline " << style(series, n > 1000 ? 1 : 2) << " points='";
    for (latent::Index i = 0; i < n; ++i) svg << x(series.x[i]) << ',' << y(series.y[i]) << ' ';
    svg << "'/>\n";
  } else if (series.mark == Mark::bars) {
    const double width = std::max(x(series.width) - x(0), 1.0);
    svg << "<path class='bars' " << style(series, 0) << " d='";
    for (latent::Index i = 0; i < n; ++i) {
      if (std::abs(y(series.y[i]) - y(0)) < 0.1) continue;
      svg << 'M' << x(series.x[i]) - width / 2 << ' ' << y(0) << 'V' << y(series.y[i]) << 'h' << width << 'V' << y(0)
          << 'z';
    }
    svg << "'/>\n";
  } else {
    for (latent::Index i = 0; i < n; ++i)
      svg << "<circle r='1.5' opacity='0.6' cx='" << x(series.x[i]) << "' cy='" << y(series.y[i]) << "' "
          << style(series, 2) << "/>\n";
  }
}

constexpr double legend_step = 16;

double height_of(const Plot& plot) {
  const auto named = std::ranges::count_if(plot.series, [](const Series& series) { return !series.name.empty(); });
  return std::max(plot.height, 50 + legend_step * static_cast<double>(named));
}

void draw_plot(std::ostream& svg, const Plot& plot, double top) {
  Axis x{HUGE_VAL, -HUGE_VAL, 80, 680};
  Axis y{HUGE_VAL, -HUGE_VAL, top + height_of(plot) - 45, top + 40};
  const bool has_points = std::ranges::count(plot.series, Mark::points, &Series::mark) > 0;
  for (const Series& series : plot.series) {
    if (series.x.size() == 0) continue;
    const double half = series.mark == Mark::bars ? series.width / 2 : 0;
    x.cover(series.x.minCoeff() - half, series.x.maxCoeff() + half);
    y.cover(series.y.minCoeff(), series.y.maxCoeff());
  }
  const auto widen = [](Axis& axis) {
    axis.cover(axis.low - (axis.high - axis.low) / 20, axis.high + (axis.high - axis.low) / 20);
  };
  if (has_points) {
    widen(x);
    widen(y);
  } else {
    y.cover(0, plot.notes.empty() ? 0 : 1.1 * y.high);
  }

  draw_text(svg, 80, top + 22, "start", plot.title, 16);
  draw_text(svg, 380, y.start + 36, "middle", plot.x_name);
  for (const double tick : y.ticks()) {
    svg << "<path d='M80 " << y(tick) << "H680' stroke='#ddd'/>";
    draw_text(svg, 72, y(tick) + 4, "end", latent::concat(tick));
  }
  const bool counts = !plot.series.empty() && plot.series[0].mark == Mark::bars && plot.series[0].colour >= 0;
  for (const double tick : x.ticks()) {
    if (!counts || tick == std::round(tick))
      draw_text(svg, x(tick), y.start + 18, "middle", latent::concat(tick + 0.0));
  }
  double row = y.end;
  for (const Series& series : plot.series) {
    draw_series(svg, series, x, y);
    if (series.name.empty()) continue;
    svg << "<path d='M700 " << (row += legend_step) - 14 << (series.mark == Mark::bars ? "v-4h22v8h-22z' " : "h22' ")
        << style(series, 2) << "/>";
    draw_text(svg, 728, row - 10, "start", series.name);
  }
  std::vector<std::array<double, 2>> taken;
  for (const Note& note : plot.notes) {
    // Each moves up until it is clear of the earlier ones.
    std::array place{std::clamp(x(note.x), 110.0, 650.0), y(note.y) - 8};
    const auto is_near = [&](const auto& other) {
      return std::abs(other[0] - place[0]) < 75 && std::abs(other[1] - place[1]) < 13;
    };
    while (std::ranges::any_of(taken, is_near)) place[1] -= 7;
    svg << "<path d='M" << x(note.x) << ' ' << y(note.y) << 'V' << place[1] + 2 << "' stroke='#888'/>";
    const double half = 3.3 * static_cast<double>(note.text.size());
    svg << "<rect x='" << place[0] - half << "' y='" << place[1] - 11 << "' width='" << 2 * half
        << "' height='13' fill='white' opacity='0.8'/>";
    draw_text(svg, place[0], place[1], "middle", note.text);
    taken.push_back(place);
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

std::vector<Series> series_of(const latent::Matrix<double>& y, int first, Mark mark, latent::Vector<double> x) {
  if (x.size() == 0) x.setLinSpaced(y.cols(), first, static_cast<double>(first + y.cols() - 1));
  const double width = mark == Mark::bars ? 0.8 / static_cast<double>(y.rows()) : 0;
  std::vector<Series> all;
  for (latent::Index j = 0; j < y.rows(); ++j) {
    const double offset = width * static_cast<double>(2 * j + 1 - y.rows()) / 2;
    all.push_back(
        {y.rows() > 1 ? std::to_string(first + j) : "", mark, j, x.array() + offset, y.row(j).transpose(), width});
  }
  return all;
}

std::vector<Series> scatter(const latent::Matrix<double>& points, const std::vector<latent::Index>& groups,
                            latent::Index group_count) {
  const latent::Index n = points.rows();
  std::vector<std::vector<latent::Index>> members(group_count);
  for (latent::Index i = 0; i < n; ++i) members[groups[i]].push_back(i);
  std::vector<Series> all;
  latent::Random random(0);
  for (std::vector<latent::Index>& rows : members) {
    random.shuffle(rows);
    rows.resize(std::min(rows.size(), std::max<std::size_t>(100, 5000 * rows.size() / n)));
    all.push_back({std::to_string(all.size()), Mark::points, std::ssize(all), points(rows, 0), points(rows, 1)});
  }
  return all;
}

Series ellipse(const latent::RowVector<double>& centre, const latent::Matrix<double>& covariance,
               latent::Index colour) {
  // The Cholesky factor is (a, 0; b, c).
  const double a = std::sqrt(covariance(0, 0));
  const double b = a > 0 ? covariance(1, 0) / a : 0;
  const double c = std::sqrt(std::max(covariance(1, 1) - b * b, 0.0));
  const Eigen::ArrayXd angles = Eigen::ArrayXd::LinSpaced(61, 0, 2 * std::numbers::pi);
  return {"", Mark::line, colour, centre[0] + 2 * a * angles.cos(),
          centre[1] + 2 * (b * angles.cos() + c * angles.sin())};
}

Series histogram(const latent::Vector<double>& values, const latent::Vector<double>& weights) {
  const auto weight = [&](latent::Index i) { return weights.size() > 0 ? weights[i] : 1; };
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const double range = sorted.back() > sorted.front() ? sorted.back() - sorted.front() : 1;
  // Rounded values lie on a grid, and each bar must hold as many of its points, or the bars would alternate.
  double grid = range;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] - sorted[i - 1] > 1e-9 * range) grid = std::min(grid, sorted[i] - sorted[i - 1]);
  }
  const double wanted =
      weights.size() > 0 ? 60 : std::clamp(4 * std::cbrt(static_cast<double>(values.size())), 10.0, 100.0);
  const double width = grid * std::max(1.0, std::round(range / wanted / grid));
  const double left = sorted.front() - grid / 2;
  const auto bar_of = [&](double value) { return static_cast<latent::Index>((value - left) / width); };
  const latent::Index bars = bar_of(sorted.back()) + 1;
  latent::Vector<double> mass = latent::Vector<double>::Zero(bars);
  for (latent::Index i = 0; i < values.size(); ++i) mass[bar_of(values[i])] += weight(i);
  const Eigen::ArrayXd places = Eigen::ArrayXd::LinSpaced(bars, 0.5, static_cast<double>(bars) - 0.5);
  return {"data", Mark::bars, -1, left + width * places, mass / (mass.sum() * width), width};
}

void write_plots(std::ostream& stream, const std::vector<Plot>& plots) {
  double height = 0;
  for (const Plot& plot : plots) height += height_of(plot);
  stream << "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='" << height
         << "' font-family='sans-serif'>\n<rect width='100%' height='100%' fill='white'/>\n";
  for (double top = 0; const Plot& plot : plots) {
    draw_plot(stream, plot, top);
    top += height_of(plot);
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

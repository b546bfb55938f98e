#pragma once

#include <cstdint>
#include <latent/core/types.hpp>
#include <ostream>
#include <string>
#include <vector>

namespace examples {

enum class Mark : std::uint8_t { line, points, bars };

struct Series {
  /// In the legend, if it has one.
  std::string name = {};
  Mark mark = Mark::line;
  /// -1 is grey.
  latent::Index colour = 0;
  latent::Vector<double> x = {};
  latent::Vector<double> y = {};
  /// Of a bar, in the units of x.
  double width = 1;
};

/// Text above a point.
struct Note {
  double x = 0;
  double y = 0;
  std::string text = {};
};

struct Plot {
  std::string title = {};
  std::string x_name = {};
  std::vector<Series> series = {};
  std::vector<Note> notes = {};
  /// In pixels.
  double height = 300;
};

/// A line, or bars side by side, for each row of `y`. Rows are numbered from `first`, and so are columns if `x` is
/// empty.
std::vector<Series> series_of(const latent::Matrix<double>& y, int first, Mark mark = Mark::line,
                              latent::Vector<double> x = {});

/// About 5,000 of the points (n x 2), and 100 of even a small group, as a series for each group.
std::vector<Series> scatter(const latent::Matrix<double>& points, const std::vector<latent::Index>& groups,
                            latent::Index group_count);

/// The outline of a Gaussian at two deviations.
Series ellipse(const latent::RowVector<double>& centre, const latent::Matrix<double>& covariance, latent::Index colour);

/// Grey bars whose area is 1. `weights` may be empty.
Series histogram(const latent::Vector<double>& values, const latent::Vector<double>& weights);

/// Draws plots one under another, as SVG.
void write_plots(std::ostream& stream, const std::vector<Plot>& plots);

/// Draws images of one size in a grid, as PNG, from dark at 0 to bright at 1. Each is framed in its line's colour.
void write_heat_maps(std::ostream& stream, const std::vector<latent::Matrix<double>>& maps);

}  // namespace examples

#pragma once

#include <latent/core/types.hpp>
#include <ostream>
#include <string>
#include <vector>

namespace examples {

/// One set of axes, with a line for each row of `y`.
struct LinePlot {
  std::string title = {};
  latent::Matrix<double> y = {};
  /// Where each column of `y` is. By default they are counted.
  std::vector<double> x = {};
  /// What lines and columns are counted from.
  int first_number = 1;
};

/// Draws plots one under another, as SVG. Row j has the same colour in each.
void write_line_plots(std::ostream& stream, const std::vector<LinePlot>& plots);

struct Ellipse {
  latent::RowVector<double> centre = {};
  latent::Matrix<double> covariance = {};
};

struct ScatterPlot {
  std::string x_name = {};
  std::string y_name = {};
  /// n x 2, and each one's group.
  latent::Matrix<double> points = {};
  std::vector<latent::Index> groups = {};
  /// One for each group, or none. They are drawn at two deviations.
  std::vector<Ellipse> ellipses = {};
};

/// Draws about 5,000 of the points, and 100 of even a small group, in their groups' colours, as SVG.
void write_scatter_plot(std::ostream& stream, const ScatterPlot& plot);

/// Draws images of one size in a grid, as PNG, from dark at 0 to bright at 1. Each is framed in its line's colour.
void write_heat_maps(std::ostream& stream, const std::vector<latent::Matrix<double>>& maps);

}  // namespace examples

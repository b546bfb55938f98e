// Fits a Gaussian mixture to the rows of a table, labels them, and draws the components.
#include <iomanip>
#include <iostream>
#include <latent/io/write_csv.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/moments/compare_gaussian_mixtures.hpp>
#include <latent/moments/use_mixture.hpp>

#include "support/apply.hpp"
#include "support/matrix.hpp"
#include "support/pictures.hpp"
#include "support/program.hpp"
#include "support/results.hpp"

namespace {

using latent::Index;
using latent::Matrix;
using Model = latent::GaussianMixture<double>;
using Table = latent::Table<double>;

struct Settings {
  std::string input;
  std::string apply;
  examples::OutputOptions output{"mixture"};
  Index k = 0;
  Index max_components = latent::MixtureComparisonOptions().max_components;
  std::optional<latent::Covariance> covariance;
  std::string weight_column;
  examples::TableOptions table;
  latent::MixtureOptions fit;
};

Model fit_by_score(const Matrix<double>& x, const Settings& settings) {
  auto [model, fits] = latent::compare_gaussian_mixtures(x, {.covariance = settings.covariance,
                                                             .max_components = settings.max_components,
                                                             .weights = settings.fit.weights,
                                                             .run = settings.fit.run});
  examples::clear_progress();
  std::cout << "components  covariance       score\n";
  for (const latent::MixtureScore& fit : fits) {
    std::cout << std::setw(10) << fit.components << std::setw(12) << to_string(fit.covariance) << std::setw(12)
              << std::lround(fit.score) << (fit.is_sound ? "" : "  " + fit.report.message) << '\n';
  }
  const auto taken = std::ranges::min(fits, {}, [](const auto& fit) { return std::pair(!fit.is_sound, fit.score); });
  std::cout << "Taking " << taken.components << ", " << to_string(taken.covariance)
            << "; -k and --covariance set others.\n";
  return std::move(model);
}

/// One column's histogram, under the density of each component and their sum.
examples::Plot view_on_line(const Model& model, const Table& table, const latent::Vector<double>& weights) {
  examples::Plot plot{"Density", table.column_names[0], {examples::histogram(table.values.col(0), weights)}, {}, 450};
  const examples::Series bars = plot.series[0];
  const Eigen::ArrayXd x =
      Eigen::ArrayXd::LinSpaced(600, bars.x.minCoeff() - bars.width, bars.x.maxCoeff() + bars.width);
  const double ceiling = 2 * bars.y.maxCoeff();  // a component on tied values would flatten all else
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(x.size());
  for (Index j = 0; j < model.weights.size(); ++j) {
    const double variance = latent::covariance_matrix(model, j)(0, 0);
    const Eigen::ArrayXd density = model.weights[j] * (-(x - model.means(j, 0)).square() / (2 * variance)).exp() /
                                   std::sqrt(2 * std::numbers::pi * variance);
    plot.series.push_back({std::to_string(j), examples::Mark::line, j, x, density.min(ceiling)});
    sum += density;
  }
  constexpr Index dotted_black = 13;
  plot.series.push_back({"mixture", examples::Mark::line, dotted_black, x, sum.min(ceiling)});
  return plot;
}

/// The rows and components in a plane: the first two columns if there are no more, and otherwise the top principal axes
/// of the standardised columns.
examples::Plot view_in_plane(const Model& model, const Table& table, const std::vector<Index>& labels) {
  const Index d = table.values.cols();
  Matrix<double> axes = Matrix<double>::Identity(d, 2);
  examples::Plot plot{.title = table.column_names[1], .x_name = table.column_names[0], .height = 610};
  const latent::Workers workers;
  if (d > 2) {
    const latent::RowVector<double> mean = table.values.colwise().mean();
    Matrix<double> standard = table.values.rowwise() - mean;
    const Eigen::ArrayXd lengths = standard.colwise().norm();
    const latent::Vector<double> inverses = (lengths > 0).select(lengths.inverse(), 0);
    standard *= inverses.asDiagonal();
    const latent::Vector<double> scales = std::sqrt(standard.rows()) * inverses;
    axes = scales.asDiagonal() *
           latent::top_eigenpairs(latent::gram_operator<double>(workers, standard), 2, {.tolerance = 1e-3}).vectors;
    plot.x_name = "first principal axis";
    plot.title = "second principal axis";
  }
  plot.series = examples::scatter(latent::product(workers, table.values, axes), labels, model.weights.size());
  for (Index j = 0; j < model.weights.size(); ++j) {
    const Matrix<double> spread = latent::product(workers, latent::covariance_matrix(model, j), axes);
    plot.series.push_back(examples::ellipse(latent::product(workers, model.means.middleRows(j, 1), axes),
                                            latent::transposed_product(workers, axes, spread), j));
  }
  return plot;
}

/// Each row's likeliest component, and then its probabilities.
Table memberships(const Model& model, const Table& input, const latent::Run& run) {
  const Matrix<double> shares = latent::responsibilities(model, input.values, run);
  Table rows =
      examples::numbered_table(Matrix<double>(shares.rows(), 1 + shares.cols()), "probability of", -1, input.row_names);
  rows.column_names[0] = "component";
  for (Index i = 0, label = 0; i < shares.rows(); ++i) {
    shares.row(i).maxCoeff(&label);
    rows.values.row(i) << static_cast<double>(label), shares.row(i);
  }
  return rows;
}

void save(const Model& model, const Table& input, const latent::MixtureOptions& fit, examples::Results& results) {
  const Table rows = memberships(model, input, fit.run);
  const std::vector<Index> labels(rows.values.col(0).begin(), rows.values.col(0).end());
  examples::add_model(results, model, input.column_names);
  results.add("rows.csv", [&](std::ostream& out) { latent::write_csv(out, rows); });
  results.add("mixture.svg", [&](std::ostream& out) {
    examples::write_plots(out, {input.values.cols() == 1 ? view_on_line(model, input, fit.weights)
                                                         : view_in_plane(model, input, labels)});
  });
  results.commit();
}

void fit_and_save(Settings settings) {
  Table table = examples::read_dense_table(settings.input, settings.table, settings.weight_column);
  auto results = examples::Results::in_folder("mixture", settings.output,
                                              examples::with_model_files<Model>({"rows.csv", "mixture.svg"}));
  const Model model = latent::naming_file(settings.input, [&] {
    if (!settings.weight_column.empty()) settings.fit.weights = examples::take_column(table, settings.weight_column);
    examples::print_columns(table);
    const examples::FitTimer timer;
    Model fitted = settings.k > 0 ? latent::fit_gaussian_mixture(table.values, settings.k, settings.fit)
                                  : fit_by_score(table.values, settings);
    timer.finish(fitted.report);
    return fitted;
  });
  std::cout << std::setprecision(5) << "Log-likelihood " << model.report.log_likelihood << " a row, from the "
            << to_string(model.report.start) << " start\n";
  constexpr Index most_shown = 8;
  for (Index j = 0; j < model.weights.size(); ++j) {
    std::cout << "component " << j << ": weight " << model.weights[j] << ", mean";
    for (const double value : model.means.row(j).head(std::min(most_shown, model.means.cols())))
      std::cout << ' ' << value;
    std::cout << (model.means.cols() > most_shown ? " ...\n" : "\n");
  }
  save(model, table, settings.fit, results);
}

void apply_model(const Settings& settings) {
  const auto model = latent::load_model<Model>(settings.apply);
  const latent::Table<double> table = examples::read_like_model(settings.input, settings.table, settings.apply);
  auto results = examples::applied_results("mixture", settings.output, "rows.csv");
  examples::save_table(
      results, latent::naming_file(settings.input, [&] { return memberships(model, table, settings.fit.run); }));
}

void declare_options(CLI::App& app, Settings& s) {
  using enum latent::Covariance;
  app.name("mixture")->description("Fits a mixture of Gaussians to the rows of a table.");
  app.add_option("input", s.input, ".npy, .mtx, CSV or TSV; .gz too")->required();
  app.add_option("-k,--components", s.k, "Number of components (default: chosen from the data)")
      ->check(CLI::Range(1, 1 << 20));
  app.add_option("--max-components", s.max_components, "The most that are compared")
      ->check(CLI::Range(1, 1 << 20))
      ->capture_default_str();
  const auto set_type = [&s](const std::string& name) {
    s.covariance = s.fit.covariance = name == "full" ? full : name == "diagonal" ? diagonal : spherical;
  };
  app.add_option_function<std::string>("--covariance", set_type,
                                       "Default: full with -k, and otherwise chosen from the data")
      ->transform(CLI::IsMember({"full", "diagonal", "spherical"}, CLI::ignore_case));
  app.add_option("--weight", s.weight_column, "The column that counts each row, by its heading or its place from 1");
  examples::add_table_options(app, s.table);
  examples::add_output_options(app, s.output);
  examples::add_apply_option(app, s.apply, "each row's component",
                             {"-k", "--max-components", "--covariance", "--weight"});
  examples::add_run_options(app, s.fit.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); },
      [&] { settings.apply.empty() ? fit_and_save(settings) : apply_model(settings); });
}

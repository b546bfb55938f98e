// Fits a Gaussian mixture to the rows of a table, labels them, and draws the components.
#include <iomanip>
#include <iostream>
#include <latent/io/npy.hpp>
#include <latent/io/write_csv.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/moments/fit_gaussian_mixture.hpp>
#include <latent/moments/use_mixture.hpp>

#include "support/matrix.hpp"
#include "support/pictures.hpp"
#include "support/program.hpp"

namespace {

using latent::Index;
using latent::Matrix;
using Model = latent::GaussianMixture<double>;
using Table = latent::Table<double>;

struct Settings {
  std::string input;
  std::string output = "mixture";
  Index k = 0;
  Index max_components = 8;
  std::string weight_column;
  examples::ColumnOptions columns;
  latent::MixtureOptions fit;
};

Model fit_by_bic(const Matrix<double>& x, const Settings& settings) {
  Model best;
  std::pair least{true, std::numeric_limits<double>::infinity()};  // any sound fit beats any other
  std::cout << "components         BIC\n";
  for (Index k = 1; k <= std::min(settings.max_components, x.rows()); ++k) {
    Model model = latent::fit_gaussian_mixture(x, k, settings.fit);
    const std::pair score{model.report.status == latent::Status::assumption_violated,
                          latent::bic(model, x, settings.fit.weights)};
    std::cout << std::setw(10) << k << std::setw(12) << std::lround(score.second) << "  " << model.report.message
              << '\n';
    if (score < least) std::tie(best, least) = std::pair(std::move(model), score);
  }
  std::cout << "Taking " << best.weights.size() << "; -k sets another number.\n";
  return best;
}

/// The rows and components in a plane: the first two columns if there are no more, and otherwise the top principal axes
/// of the standardised columns. One column is drawn against the row's number.
examples::ScatterPlot view_in_plane(const Model& model, const Table& table, const std::vector<Index>& labels) {
  const Index d = table.values.cols();
  Matrix<double> axes = Matrix<double>::Identity(d, 2);
  examples::ScatterPlot plot{
      .x_name = table.column_names[0], .y_name = d > 1 ? table.column_names[1] : "row", .groups = labels};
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
    plot.y_name = "second principal axis";
  }
  plot.points = latent::product(workers, table.values, axes);
  if (d == 1) plot.points.col(1).setLinSpaced(1, static_cast<double>(table.values.rows()));
  for (Index j = 0; d > 1 && j < model.weights.size(); ++j) {
    const Matrix<double> spread = latent::product(workers, latent::covariance_matrix(model, j), axes);
    plot.ellipses.push_back({latent::product(workers, model.means.middleRows(j, 1), axes),
                             latent::transposed_product(workers, axes, spread)});
  }
  return plot;
}

void save(const Model& model, const Table& input, const std::filesystem::path& folder) {
  const Index k = model.weights.size();
  const Matrix<double> shares = latent::responsibilities(model, input.values);
  Table rows{Matrix<double>(shares.rows(), 1 + k), {"component"}, input.row_names};
  std::vector<Index> labels(shares.rows());
  for (Index i = 0; i < shares.rows(); ++i) {
    shares.row(i).maxCoeff(&labels[i]);
    rows.values.row(i) << static_cast<double>(labels[i]), shares.row(i);
  }
  Matrix<double> covariances(k, model.covariances[0].size());
  for (Index j = 0; j < k; ++j) {
    rows.column_names.push_back("probability of " + std::to_string(j));
    covariances.row(j) = model.covariances[j].reshaped<Eigen::RowMajor>();
  }
  const latent::Tensor<double> stacked({k, model.covariances[0].rows(), model.covariances[0].cols()}, covariances);

  std::filesystem::create_directories(folder);
  latent::StagedFiles files;
  files.add(folder / "weights.npy", [&](std::ostream& out) { latent::write_npy(out, model.weights); });
  files.add(folder / "means.npy", [&](std::ostream& out) { latent::write_npy(out, model.means); });
  files.add(folder / "covariances.npy", [&](std::ostream& out) { latent::write_npy(out, stacked); });
  files.add(folder / "rows.csv", [&](std::ostream& out) { latent::write_csv(out, rows); });
  files.add(folder / "mixture.svg",
            [&](std::ostream& out) { examples::write_scatter_plot(out, view_in_plane(model, input, labels)); });
  files.commit();
  std::cout << "Saved weights.npy, means.npy, covariances.npy, rows.csv and mixture.svg in " << folder.string() << '\n';
}

void fit_and_save(Settings settings) {
  Table table = examples::read_dense_table(settings.input, settings.columns);
  const Model model = latent::naming_file(settings.input, [&] {
    if (!settings.weight_column.empty()) settings.fit.weights = examples::take_column(table, settings.weight_column);
    examples::print_columns(table);
    const examples::FitTimer timer;
    Model fitted = settings.k > 0 ? latent::fit_gaussian_mixture(table.values, settings.k, settings.fit)
                                  : fit_by_bic(table.values, settings);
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
  save(model, table, settings.output);
}

void declare_options(CLI::App& app, Settings& s) {
  using enum latent::Covariance;
  app.name("mixture")->description("Fits a mixture of Gaussians to the rows of a table.");
  app.add_option("input", s.input, ".npy, CSV or TSV; .gz too")->required();
  app.add_option("-k,--components", s.k, "Number of components (default: the best by BIC)")
      ->check(CLI::Range(1, 1 << 20));
  app.add_option("--max-components", s.max_components, "The most that BIC compares")
      ->check(CLI::Range(1, 1 << 20))
      ->capture_default_str();
  const auto set_type = [&s](const std::string& name) {
    s.fit.covariance = name == "full" ? full : name == "diagonal" ? diagonal : spherical;
  };
  app.add_option_function<std::string>("--covariance", set_type, "Default: full")
      ->transform(CLI::IsMember({"full", "diagonal", "spherical"}, CLI::ignore_case));
  app.add_option("--weight", s.weight_column,
                 "The column that counts each row, by name, or by number from 1 if there is no header");
  examples::add_column_options(app, s.columns);
  app.add_option("-o,--output", s.output, "Folder for the results")->capture_default_str();
  examples::add_run_options(app, s.fit.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { fit_and_save(settings); });
}

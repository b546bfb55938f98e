// Factors a nonnegative matrix into pure components and their abundances, and draws both.
#include <iostream>
#include <latent/io/write_csv.hpp>
#include <latent/nmf.hpp>

#include "support/apply.hpp"
#include "support/matrix.hpp"
#include "support/pictures.hpp"
#include "support/program.hpp"
#include "support/results.hpp"

namespace {

using latent::Index;
using latent::Matrix;
using Model = latent::NmfModel<double>;

struct Settings {
  std::string input;
  std::string apply;
  examples::OutputOptions output{"unmixed"};
  Index k = 0;
  Index height = 0;
  bool by_column = false;
  examples::TableOptions table;
  bool clip = false;
  latent::NmfOptions fit;
};

/// Each component's share of each row's signal.
Matrix<double> abundances(const Model& model) {
  Matrix<double> shares = model.weights * model.components.rowwise().sum().asDiagonal();
  for (auto row : shares.rowwise()) {
    if (row.sum() > 0) row /= row.sum();
  }
  return shares;
}

std::vector<Matrix<double>> abundance_maps(const Matrix<double>& shares, Index height, bool by_column) {
  std::vector<Matrix<double>> maps;
  for (const auto& column : shares.colwise()) {
    const latent::Vector<double> pixels = column;
    if (by_column) {
      maps.emplace_back(Eigen::MatrixXd::Map(pixels.data(), height, pixels.size() / height));
    } else {
      maps.emplace_back(Matrix<double>::Map(pixels.data(), height, pixels.size() / height));
    }
  }
  return maps;
}

/// The header as numbers, such as wavelengths, if that is what it holds.
latent::Vector<double> column_positions(const std::vector<std::string>& names) {
  latent::Vector<double> positions(names.size());
  std::ranges::transform(names, positions.begin(), [](std::string name) {
    std::ranges::replace(name, ',', '.');
    return latent::parse<double>(name).value_or(NAN);
  });
  return positions.allFinite() ? positions : latent::Vector<double>();
}

void save(const Model& model, const latent::Table<double>& input, const Settings& settings,
          examples::Results& results) {
  const Matrix<double> shares = abundances(model);
  const latent::Table<double> table = examples::numbered_table(shares, "component", 1, input.row_names);
  examples::add_model(results, model, input.column_names);
  std::vector<examples::Plot> plots{
      {"Component spectra", "",
       examples::series_of(model.components, 1, examples::Mark::line, column_positions(input.column_names))}};
  constexpr Index most_rows_plotted = 1000;
  if (settings.height == 0 && shares.rows() <= most_rows_plotted)
    plots.push_back({"Abundance", "row", examples::series_of(shares.transpose(), 1)});

  results.add("abundances.csv", [&](std::ostream& out) { latent::write_csv(out, table); });
  results.add("spectra.svg", [&](std::ostream& out) { examples::write_plots(out, plots); });
  if (settings.height > 0) {
    results.add("abundances.png", [&](std::ostream& out) {
      examples::write_heat_maps(out, abundance_maps(shares, settings.height, settings.by_column));
    });
  }

  for (Index j = 0; j < settings.k; ++j) {
    std::cout << "component " << j + 1 << ": purest in row " << model.anchors[j] + 1 << ", mean abundance "
              << shares.col(j).mean() << '\n';
  }
  results.commit();
  if (settings.height == 0) std::cout << "If the rows are an image's pixels, --height draws abundance maps.\n";
}

void unmix(Settings settings) {
  latent::require(settings.k != 0, "--components is required (see --help)");
  examples::MatrixFile file = examples::read_matrix(settings.input, settings.table);
  Matrix<double>& dense = file.table.values;
  if (settings.clip) {
    dense = (dense.array() < 0).select(0, dense);
    file.sparse.prune([](Index, Index, double value) { return value > 0; });
  }
  if (file.shape.size() == 3 && settings.height == 0) settings.height = file.shape[0];
  const Index rows = std::max(dense.rows(), file.sparse.rows());
  std::vector<std::string> names{"abundances.csv", "spectra.svg"};
  if (settings.height > 0) names.emplace_back("abundances.png");
  auto results = examples::Results::in_folder("unmix", settings.output, examples::with_model_files<Model>(names));

  const Model model = latent::naming_file(settings.input, [&] {
    latent::require(settings.height == 0 || rows % settings.height == 0, "its ", rows,
                    " rows do not make an image of height ", settings.height);
    std::cout << rows << " rows, " << std::max(dense.cols(), file.sparse.cols()) << " columns\n";
    const examples::FitTimer timer;
    Model fitted = file.sparse.rows() > 0 ? latent::separable_nmf(file.sparse, settings.k, settings.fit)
                                          : latent::separable_nmf(dense, settings.k, settings.fit);
    timer.finish(fitted.report);
    return fitted;
  });
  std::cout << "Relative residual " << model.report.residual << "; the best of rank " << settings.k << " is "
            << model.report.best_residual << '\n';
  save(model, file.table, settings, results);
}

void apply_model(const Settings& settings) {
  auto model = latent::load_model<Model>(settings.apply);
  latent::Table<double> table = examples::read_like_model(settings.input, settings.table, settings.apply);
  auto results = examples::applied_results("unmix", settings.output, "abundances.csv");
  if (settings.clip) table.values = table.values.cwiseMax(0);
  model.weights =
      latent::naming_file(settings.input, [&] { return latent::infer_weights(model, table.values, settings.fit.run); });
  examples::save_table(results, examples::numbered_table(abundances(model), "component", 1, table.row_names));
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("unmix")->description(
      "Factors a nonnegative matrix, a spectrum on each row, into pure components and abundances.");
  app.add_option("input", s.input, ".npy (a matrix, or height x width x bands), .mtx, CSV or TSV; .gz too")->required();
  app.add_option("-k,--components", s.k, "Number of components");
  examples::add_output_options(app, s.output);
  app.add_option("--height", s.height, "The rows are the pixels of an image this high")->check(CLI::Range(1, 1 << 30));
  app.add_flag("--by-column", s.by_column, "The pixels run down each column, not along each row");
  app.add_flag("--clip", s.clip, "Set negative entries to zero instead of refusing them");
  app.add_flag("--polish", s.fit.polish, "Lower the residual by HALS, at some cost in purity");
  examples::add_table_options(app, s.table);
  examples::add_apply_option(app, s.apply, "each row's abundances", {"-k", "--polish", "--height", "--by-column"});
  examples::add_run_options(app, s.fit.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); },
      [&] { settings.apply.empty() ? unmix(settings) : apply_model(settings); });
}

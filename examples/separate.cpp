// Separates signals that were recorded together into independent sources, and draws them.
#include <iomanip>
#include <iostream>
#include <latent/io/npy.hpp>
#include <latent/moments/fit_ica.hpp>

#include "support/apply.hpp"
#include "support/matrix.hpp"
#include "support/pictures.hpp"
#include "support/program.hpp"
#include "support/results.hpp"

namespace {

using latent::Index;
using Model = latent::IcaModel<double>;

struct Settings {
  std::string input;
  std::string apply;
  examples::OutputOptions output{"separated"};
  Index k = 0;
  examples::TableOptions table;
  latent::IcaOptions fit;
};

void save(const latent::Matrix<double>& sources, examples::Results& results) {
  constexpr Index most_steps = 2500;
  constexpr Index most_sources = 16;
  std::vector<examples::Plot> plots;
  for (Index j = 0; j < std::min(sources.cols(), most_sources); ++j) {
    const latent::Matrix<double> steps = sources.col(j).head(std::min(sources.rows(), most_steps)).transpose();
    plots.push_back({"Source " + std::to_string(j), "", examples::series_of(steps, 0), {}, 180});
  }
  results.add("sources.npy", [&](std::ostream& out) { latent::write_npy(out, sources); });
  results.add("sources.svg", [&](std::ostream& out) { examples::write_plots(out, plots); });
  results.commit();
}

void separate(const Settings& settings) {
  latent::Table<double> table = examples::read_dense_table(settings.input, settings.table);
  auto results = examples::Results::in_folder("separate", settings.output,
                                              examples::with_model_files<Model>({"sources.npy", "sources.svg"}));
  const Model model = latent::naming_file(settings.input, [&] {
    latent::require(
        table.values.rows() > table.values.cols(), "it has ", table.values.rows(), " rows of ", table.values.cols(),
        " columns, but must have a row for each moment and a column for each channel; --transpose turns it");
    examples::print_columns(table);
    const examples::FitTimer timer;
    Model fitted = latent::fit_ica(table.values, settings.k, settings.fit);
    timer.finish(fitted.report);
    return fitted;
  });
  std::cout << (model.report.noisy ? "The fit allows for Gaussian noise.\n"
                                   : "The fit takes the channels to be free of noise.\n");
  for (Index j = 0; j < model.components.rows(); ++j) {
    const double kurtosis = model.report.kurtoses[j];
    std::cout << "source " << j << ": excess kurtosis " << std::setprecision(3) << kurtosis
              << (model.report.could_be_gaussian(j) ? " (could be Gaussian)\n" : "\n");
  }
  examples::add_model(results, model, table.column_names);
  save(latent::infer_sources(model, table.values), results);
}

void apply_model(const Settings& settings) {
  const auto model = latent::load_model<Model>(settings.apply);
  const latent::Table<double> table = examples::read_like_model(settings.input, settings.table, settings.apply);
  auto results = examples::applied_results("separate", settings.output, "sources.csv");
  const auto sources =
      latent::naming_file(settings.input, [&] { return latent::infer_sources(model, table.values, settings.fit.run); });
  examples::save_table(results, examples::numbered_table(sources, "source", 0, table.row_names));
}

void declare_options(CLI::App& app, Settings& s) {
  using enum latent::Noise;
  app.name("separate")->description("Separates channels, the columns of a table, into independent sources.");
  app.add_option("input", s.input, ".npy, .mtx, CSV or TSV; .gz too")->required();
  app.add_option("-k,--sources", s.k, "Number of sources (default: one for each independent channel)")
      ->check(CLI::Range(1, 1 << 20));
  const auto set_noise = [&s](const std::string& name) {
    s.fit.noise = name == "detect" ? detect : name == "none" ? none : gaussian;
  };
  app.add_option_function<std::string>("--noise", set_noise, "Default: detect")
      ->transform(CLI::IsMember({"detect", "none", "gaussian"}, CLI::ignore_case));
  examples::add_table_options(app, s.table);
  examples::add_output_options(app, s.output);
  examples::add_apply_option(app, s.apply, "each row's sources", {"-k", "--noise"});
  examples::add_run_options(app, s.fit.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); },
      [&] { settings.apply.empty() ? separate(settings) : apply_model(settings); });
}

// Estimates the mean of a table's clean rows, flags the others, and draws their scores.
#include <iomanip>
#include <iostream>
#include <latent/core/top_indices.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/write_csv.hpp>
#include <latent/robust/robust_covariance.hpp>

#include "support/matrix.hpp"
#include "support/pictures.hpp"
#include "support/program.hpp"

namespace {

using latent::Index;
using Table = latent::Table<double>;

struct Settings {
  std::string input;
  std::string output = "outlier-results";
  double epsilon = 0.1;
  bool covariance = false;
  examples::ColumnOptions columns;
  latent::Run run;
};

latent::RobustCovariance<double> estimate(const Table& table, const Settings& settings) {
  const examples::FitTimer timer;
  if (settings.covariance) {
    auto fit = latent::robust_covariance(table.values, settings.epsilon, {.run = settings.run});
    timer.finish(fit.report);
    return fit;
  }
  const auto fit = latent::robust_mean(table.values, settings.epsilon, {.run = settings.run});
  timer.finish(fit.report);
  std::cout << "The estimate is " << (fit.mean - table.values.colwise().mean()).stableNorm()
            << " from the plain mean. If the clean rows vary no more than the kept ones, it is within "
            << fit.report.error_bound << " of their mean.\n";
  return {fit.mean, {}, fit.weights, fit.scores};
}

void print_flagged(const Table& table, const latent::RobustCovariance<double>& fit) {
  constexpr Index most_shown = 20;
  const Index flagged = (fit.weights.array() == 0).count();
  std::cout << flagged << " of " << table.values.rows() << " rows are flagged"
            << (flagged > most_shown ? "; the worst are:\n" : ".\n");
  const latent::Vector<double> scores = (fit.weights.array() == 0).select(fit.scores, -1);
  for (const Index i : latent::top_indices(scores, std::min(flagged, most_shown))) {
    std::cout << "  row " << i + 1 << (table.row_names.empty() ? "" : " " + latent::excerpt(table.row_names[i]))
              << ": score " << std::setprecision(3) << scores[i] << '\n';
  }
}

void save(const Table& table, const latent::RobustCovariance<double>& fit, const std::filesystem::path& folder) {
  const Index n = table.values.rows();
  Table rows{latent::Matrix<double>(n, 3), {"row", "score", "flagged"}, table.row_names};
  examples::ScatterPlot plot{"row (group 1 is flagged)", "log10(1 + score)", latent::Matrix<double>(n, 2)};
  for (Index i = 0; i < n; ++i) {
    rows.values.row(i) << static_cast<double>(i + 1), fit.scores[i], 1 - fit.weights[i];
    plot.points.row(i) << static_cast<double>(i + 1), std::log10(1 + fit.scores[i]);
    plot.groups.push_back(fit.weights[i] == 0 ? 1 : 0);
  }
  std::filesystem::create_directories(folder);
  latent::StagedFiles files;
  files.add(folder / "mean.csv",
            [&](std::ostream& out) { latent::write_csv(out, Table{fit.mean, table.column_names}); });
  files.add(folder / "rows.csv", [&](std::ostream& out) { latent::write_csv(out, rows); });
  files.add(folder / "scores.svg", [&](std::ostream& out) { examples::write_scatter_plot(out, plot); });
  if (fit.covariance.size() > 0) {
    files.add(folder / "covariance.csv",
              [&](std::ostream& out) { latent::write_csv(out, Table{fit.covariance, table.column_names}); });
  }
  files.commit();
  std::cout << "Saved " << (fit.covariance.size() > 0 ? "covariance.csv, " : "")
            << "mean.csv, rows.csv and scores.svg in " << folder.string() << '\n';
}

void find_outliers(const Settings& settings) {
  Table table = examples::read_dense_table(settings.input, settings.columns);
  const auto fit = latent::naming_file(settings.input, [&] {
    examples::print_columns(table);
    return estimate(table, settings);
  });
  constexpr Index most_shown = 8;
  std::cout << "Mean:" << std::setprecision(5);
  for (Index j = 0; j < std::min(most_shown, fit.mean.size()); ++j) std::cout << ' ' << fit.mean[j];
  std::cout << (fit.mean.size() > most_shown ? " ...\n" : "\n");
  print_flagged(table, fit);
  save(table, fit, settings.output);
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("outliers")
      ->description("Estimates the mean of a table's clean rows, and flags the rows that would distort it.");
  app.add_option("input", s.input, ".npy, CSV or TSV; .gz too")->required();
  app.add_option("-e,--epsilon", s.epsilon, "The most that may be bad, as a share of the rows")->capture_default_str();
  app.add_flag("--covariance", s.covariance,
               "Estimate the covariance too, taking the clean rows to be Gaussian. Best on few columns");
  examples::add_column_options(app, s.columns);
  app.add_option("-o,--output", s.output, "Folder for the results")->capture_default_str();
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { find_outliers(settings); });
}

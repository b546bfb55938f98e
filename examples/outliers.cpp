// Estimates the mean of a table's clean rows, flags the others, and draws their scores.
#include <iomanip>
#include <iostream>
#include <latent/core/top_indices.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/write_csv.hpp>
#include <latent/robust/robust_covariance.hpp>
#include <latent/robust/robust_mean.hpp>

#include "support/apply.hpp"
#include "support/matrix.hpp"
#include "support/pictures.hpp"
#include "support/program.hpp"
#include "support/results.hpp"

namespace {

using latent::Index;
using Table = latent::Table<double>;
using MeanAlone = latent::RobustMean<double>;
using WithCovariance = latent::RobustCovariance<double>;

struct Settings {
  std::string input;
  std::string apply;
  examples::OutputOptions output{"outlier-results"};
  double epsilon = 0.1;
  bool covariance = false;
  examples::TableOptions table;
  latent::Run run;
};

WithCovariance estimate(const Table& table, const Settings& settings, examples::Results& results) {
  const examples::FitTimer timer;
  if (settings.covariance) {
    auto fit = latent::robust_covariance(table.values, settings.epsilon, {.run = settings.run});
    timer.finish(fit.report);
    examples::add_model(results, fit, table.column_names);
    return fit;
  }
  const auto fit = latent::robust_mean(table.values, settings.epsilon, {.run = settings.run});
  timer.finish(fit.report);
  std::cout << "The estimate is " << (fit.mean - table.values.colwise().mean()).stableNorm()
            << " from the plain mean. If the clean rows vary no more than the kept ones, it is within "
            << fit.report.error_bound << " of their mean.\n";
  examples::add_model(results, fit, table.column_names);
  WithCovariance shown{fit.mean, {}, fit.weights, fit.scores};
  shown.report.cutoff = fit.report.cutoff;
  return shown;
}

void print_flagged(const Table& table, const WithCovariance& fit) {
  constexpr Index most_shown = 20;
  constexpr Index fewest_shown = 5;
  const Index flagged = (fit.scores.array() > fit.report.cutoff).count();
  std::cout << flagged << " of " << table.values.rows() << " rows are flagged, with scores over "
            << std::setprecision(3) << fit.report.cutoff << ", and the estimate leaves out "
            << (fit.weights.array() == 0).count() << ". The highest scores:\n";
  for (const Index i : latent::top_indices(fit.scores, std::clamp(flagged, fewest_shown, most_shown))) {
    std::cout << "  row " << i + 1 << (table.row_names.empty() ? "" : " " + latent::excerpt(table.row_names[i]))
              << ": score " << fit.scores[i] << (fit.scores[i] > fit.report.cutoff ? "\n" : " (not flagged)\n");
  }
}

examples::Plot score_plot(const WithCovariance& fit) {
  const Index n = fit.scores.size();
  latent::Matrix<double> points(n, 2);
  points << latent::Vector<double>::LinSpaced(n, 1, static_cast<double>(n)), (1 + fit.scores.array()).log10();
  std::vector<Index> flags(n);
  std::ranges::transform(fit.scores, flags.begin(), [&](double score) { return score > fit.report.cutoff ? 1 : 0; });
  examples::Plot plot{"log10(1 + score)", "row", examples::scatter(points, flags, 2), {}, 500};
  plot.series[0].name = "usual";
  plot.series[1].name = "flagged";
  const double level = std::log10(1 + fit.report.cutoff);
  constexpr Index dotted_black = 13;
  plot.series.push_back(
      {"cut-off", examples::Mark::line, dotted_black, Eigen::Vector2d(1, n), Eigen::Vector2d(level, level)});
  std::ostringstream text;
  text << "flagged above a score of " << std::setprecision(3) << fit.report.cutoff;
  plot.notes = {{0.75 * static_cast<double>(n), level, text.str()}};
  return plot;
}

void save(const Table& table, const WithCovariance& fit, examples::Results& results) {
  const Index n = table.values.rows();
  Table rows{latent::Matrix<double>(n, 3), {"row", "score", "flagged"}, table.row_names};
  for (Index i = 0; i < n; ++i) {
    rows.values.row(i) << static_cast<double>(i + 1), fit.scores[i], fit.scores[i] > fit.report.cutoff ? 1 : 0;
  }
  results.add("mean.csv", [&](std::ostream& out) { latent::write_csv(out, Table{fit.mean, table.column_names}); });
  results.add("rows.csv", [&](std::ostream& out) { latent::write_csv(out, rows); });
  results.add("scores.svg", [&](std::ostream& out) { examples::write_plots(out, {score_plot(fit)}); });
  if (fit.covariance.size() > 0) {
    results.add("covariance.csv",
                [&](std::ostream& out) { latent::write_csv(out, Table{fit.covariance, table.column_names}); });
  }
  results.commit();
}

void find_outliers(const Settings& settings) {
  Table table = examples::read_dense_table(settings.input, settings.table);
  std::vector<std::string> names{"mean.csv", "rows.csv", "scores.svg"};
  if (settings.covariance) names.emplace_back("covariance.csv");
  names = settings.covariance ? examples::with_model_files<WithCovariance>(names)
                              : examples::with_model_files<MeanAlone>(names);
  auto results = examples::Results::in_folder("outliers", settings.output, names);
  const auto fit = latent::naming_file(settings.input, [&] {
    examples::print_columns(table);
    return estimate(table, settings, results);
  });
  constexpr Index most_shown = 8;
  std::cout << "Mean:" << std::setprecision(5);
  for (Index j = 0; j < std::min(most_shown, fit.mean.size()); ++j) std::cout << ' ' << fit.mean[j];
  std::cout << (fit.mean.size() > most_shown ? " ...\n" : "\n");
  print_flagged(table, fit);
  save(table, fit, results);
}

void apply_model(const Settings& settings) {
  const Table table = examples::read_like_model(settings.input, settings.table, settings.apply);
  auto results = examples::applied_results("outliers", settings.output, "scores.csv");
  const auto score = [&](const auto& model) {
    return latent::naming_file(settings.input,
                               [&] { return latent::outlier_scores(model, table.values, settings.run); });
  };
  const bool has_covariance = latent::saved_kind(settings.apply) == WithCovariance::model_kind;
  const latent::Vector<double> scores = has_covariance ? score(latent::load_model<WithCovariance>(settings.apply))
                                                       : score(latent::load_model<MeanAlone>(settings.apply));
  examples::save_table(results, {scores, {"score"}, table.row_names});
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("outliers")->description("Estimates the mean of a table's clean rows, and flags the outlying ones.");
  app.add_option("input", s.input, ".npy, .mtx, CSV or TSV; .gz too")->required();
  app.add_option("-e,--epsilon", s.epsilon, "The most that may be bad, as a share of the rows")->capture_default_str();
  app.add_flag("--covariance", s.covariance,
               "Estimate the covariance too, taking the clean rows to be Gaussian. Best on few columns");
  examples::add_table_options(app, s.table);
  examples::add_output_options(app, s.output);
  examples::add_apply_option(app, s.apply, "each row's score", {"--epsilon", "--covariance"});
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); },
      [&] { settings.apply.empty() ? find_outliers(settings) : apply_model(settings); });
}

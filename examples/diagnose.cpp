// Ranks the causes of some findings in a noisy-or network, and says what to look at next.
#include <iomanip>
#include <iostream>
#include <latent/core/top_indices.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/write_csv.hpp>
#include <latent/noisy_or/most_probable_explanation.hpp>
#include <latent/noisy_or/rank_findings.hpp>

#include "support/network.hpp"
#include "support/program.hpp"
#include "support/results.hpp"

namespace {

using latent::Index;
using Posterior = latent::GibbsPosterior<double>;

struct Settings {
  std::string network;
  examples::NetworkDefaults defaults;
  std::vector<std::string> present;
  std::vector<std::string> absent;
  std::vector<std::string> on;
  std::vector<std::string> off;
  Index shown = 10;
  examples::TableOptions table;
  examples::OutputOptions output;
  latent::GibbsOptions sampling{.samples = 4000};
};

Posterior infer(const examples::NamedNetwork& named, const latent::Evidence& evidence,
                const latent::GibbsOptions& options) {
  try {
    return latent::gibbs_posterior(named.net, evidence, options);
  } catch (const latent::ImpossibleEvidence& error) {
    latent::reject(latent::excerpt((error.is_cause ? named.causes : named.findings)[error.index]), ": ", error.what());
  }
}

/// Every cause, the likeliest first.
latent::Table<double> ranking(const examples::NamedNetwork& named, const Posterior& posterior) {
  latent::Table<double> table{latent::Matrix<double>(named.net.causes(), 3),
                              {"probability", "standard error", "prior"}};
  for (const Index j : latent::top_indices(posterior.marginals, named.net.causes())) {
    table.values.row(std::ssize(table.row_names)) << posterior.marginals[j], posterior.standard_errors[j],
        named.net.priors[j];
    table.row_names.push_back(named.causes[j]);
  }
  return table;
}

void diagnose(const Settings& settings) {
  const examples::NamedNetwork named = examples::read_network(settings.network, settings.defaults, settings.table);
  const auto& [net, causes, findings] = named;
  const latent::Evidence evidence{findings.find(settings.present), findings.find(settings.absent),
                                  causes.find(settings.on), causes.find(settings.off)};
  const std::unique_ptr<examples::Results> results(
      settings.output.path.empty() ? nullptr : new auto(examples::Results::in_file("diagnose", settings.output)));
  std::cout << net.causes() << " causes, " << net.findings() << " findings, " << net.weights.nonZeros() << " edges\n";
  const examples::FitTimer timer;
  const Posterior posterior = infer(named, evidence, settings.sampling);
  timer.finish(posterior.report);

  const latent::Table<double> table = ranking(named, posterior);
  std::cout << std::fixed << std::setprecision(4) << "\nProbability, +- two standard errors (R-hat "
            << posterior.report.r_hat << ")\n";
  for (Index r = 0; r < std::min(settings.shown, net.causes()); ++r) {
    std::cout << "  " << table.values(r, 0) << " +- " << 2 * table.values(r, 1) << "  " << std::left << std::setw(22)
              << std::string(std::lround(20 * table.values(r, 0)), '#') << table.row_names[r] << '\n';
  }
  std::cout << "\nLikeliest explanation\n";
  const auto best = latent::most_probable_explanation(
      net, evidence, {.run = {settings.sampling.run.seed, settings.sampling.run.threads}});
  for (const Index j : best.causes) std::cout << "  " << causes[j] << '\n';
  if (best.causes.empty()) std::cout << "  (no cause)\n";

  const std::vector<latent::NextFinding> next = latent::rank_findings(net, evidence, posterior.samples);
  if (!next.empty()) std::cout << "\nMost informative findings to check next\n" << std::setprecision(2);
  for (Index r = 0; r < std::min<Index>(3, std::ssize(next)); ++r) {
    std::cout << "  " << next[r].information << " bits  " << findings[next[r].finding] << " (present with probability "
              << next[r].probability << ")\n";
  }
  if (!results) return;
  results->add([&](std::ostream& out) { latent::write_csv(out, table); });
  results->commit();
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("diagnose")->description("Gives each cause's probability in a noisy-or network, from some of its findings.");
  app.add_option("network", s.network,
                 "A CSV with the columns cause, finding, weight, prior and leak; or a saved network's folder")
      ->required();
  app.add_option("-p,--present", s.present, "Findings that are present, by name");
  app.add_option("-a,--absent", s.absent, "Findings that are absent");
  app.add_option("--on", s.on, "Causes that are known to be active");
  app.add_option("--off", s.off, "Causes that are ruled out");
  app.add_option("--prior", s.defaults.prior, "For causes to which the CSV gives none")->check(CLI::Range(0.0, 1.0));
  app.add_option("--leak", s.defaults.leak, "For findings to which the CSV gives none")->check(CLI::Range(0.0, 1.0));
  app.add_option("--accuracy", s.sampling.accuracy, "Largest error wanted in a probability")->capture_default_str();
  app.add_option("--top", s.shown, "How many causes to show")->capture_default_str()->check(CLI::PositiveNumber);
  examples::add_table_options(app, s.table);
  examples::add_output_options(app, s.output, "A CSV file for all the causes");
  examples::add_run_options(app, s.sampling.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { diagnose(settings); });
}

// Topics on a planted corpus of long documents, from memory or from files, on one thread in each rank.
#include <iostream>
#include <latent/core/random.hpp>
#include <latent/dictionary/fit_dictionary.hpp>
#include <latent/io/csr_rows.hpp>
#include <latent/io/write_csr.hpp>
#include <latent/metrics/match_rows.hpp>
#include <latent/moments/fit_gaussian_mixture.hpp>
#include <latent/moments/fit_ica.hpp>
#include <latent/mpi.hpp>
#include <latent/robust/robust_mean.hpp>
#include <latent/synthetic.hpp>
#include <latent/topics/fit_moment_topics.hpp>
#include <latent/topics/fit_topics.hpp>

#include "measure.hpp"
#include "support/program.hpp"

namespace {

using latent::Index;
using latent::Matrix;

struct Settings {
  std::string action;
  std::filesystem::path folder;
  Index documents = 300000;
  Index k = 50;
};

const latent::Run one_thread{.threads = 1};

latent::PlantedTopics<float> plant(const Settings& settings, Index documents, Index length = 3000) {
  return latent::planted_topics<float>({.documents = documents,
                                        .words = 20000,
                                        .topics = settings.k,
                                        .length = length,
                                        .anchors_per_topic = 10,
                                        .anchor_mass = 0.1});
}

template <latent::SparseData Counts>
void time_fit(const Settings& settings, const Counts& counts) {
  const double before = MPI_Wtime();
  const auto model = latent::fit_topics(counts, settings.k, {.run = one_thread});
  const double seconds = MPI_Wtime() - before;
  const auto match = latent::match_rows(plant(settings, 1).topics, model.topics, latent::Distance::total_variation);
  std::cout << settings.action << ", " << latent::team_of(counts).size() << " ranks: " << seconds << " s, "
            << model.report.passes << " passes, " << latent::bench::peak_resident_bytes() / 1e9
            << " GB at the peak, worst error " << match.distances.maxCoeff() << '\n';
}

/// Prints the passes and the megabytes of a fit to x's rows, and to ten times as many.
template <class Make, class Fit>
void print_traffic(std::string_view name, const Make& make, const Fit& fit) {
  std::cout << "| " << name;
  for (const Index rows : {50000, 500000}) {
    const auto all = make(rows);
    const latent::MpiTeam world(MPI_COMM_WORLD);
    const Index each = rows / world.size();
    const latent::MpiRows mine(decltype(all)(all.middleRows(world.rank() * each, each)), MPI_COMM_WORLD);
    const Index passes = fit(mine).report.passes;
    std::cout << " | " << passes << " | " << static_cast<double>(mine.team().bytes_communicated()) / 1e6;
  }
  std::cout << " |" << std::endl;
}

void measure_traffic(const Settings& settings) {
  using namespace latent;
  const auto corpus = [&](Index n) { return plant(settings, n, 100).counts; };
  const auto sources = [](Index n) { return planted_sources({n, 20, 10, 10}).data; };
  const auto clusters = [](Index n) {
    Matrix<double> x = Random(1).normal_matrix(n, 20);
    for (Index i = 0; i < n; ++i) x(i, i % 10) += 6;
    return x;
  };
  print_traffic("fit_topics", corpus, [&](const auto& x) { return fit_topics(x, settings.k, {.run = one_thread}); });
  print_traffic("fit_moment_topics", corpus,
                [&](const auto& x) { return fit_moment_topics(x, settings.k, {.run = one_thread}); });
  print_traffic("fit_gaussian_mixture", clusters,
                [](const auto& x) { return fit_gaussian_mixture(x, 10, {.run = one_thread}); });
  print_traffic("fit_ica", sources, [](const auto& x) { return fit_ica(x, 20, {.run = one_thread}); });
  print_traffic(
      "fit_dictionary", [](Index n) { return planted_dictionary({n, 64, 128, 4, 0.05}).data; },
      [](const auto& x) { return fit_dictionary(x, 128, 4, {.run = one_thread}); });
  print_traffic(
      "robust_mean", [](Index n) { return planted_outliers({n, 100}).data; },
      [](const auto& x) { return robust_mean(x, 0.1, {.run = one_thread}); });
}

void run(const Settings& settings) {
  const latent::MpiTeam world(MPI_COMM_WORLD);
  if (world.rank() > 0) std::cout.setstate(std::ios::failbit);
  if (settings.action == "write") latent::write_csr(settings.folder, plant(settings, settings.documents).counts);
  if (settings.action == "memory") time_fit(settings, plant(settings, settings.documents).counts);
  if (settings.action == "traffic") measure_traffic(settings);
  if (settings.action == "files") {
    const latent::CsrRows<float> mine(settings.folder, {.part = world.rank(), .parts = world.size()});
    time_fit(settings, latent::MpiRows(mine, MPI_COMM_WORLD));
  }
}

void declare_options(CLI::App& app, Settings& settings) {
  app.add_option("action", settings.action)->required()->check(CLI::IsMember({"write", "memory", "files", "traffic"}));
  app.add_option("folder", settings.folder)->required();
  app.add_option("--documents", settings.documents);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  MPI_Init(&argc, &argv);
  const int status =
      examples::run_program(argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { run(settings); });
  MPI_Finalize();
  return status;
}

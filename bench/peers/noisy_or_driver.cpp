// Finds a posterior for bench/peers/compare_noisy_or.py, and prints the time and peak memory as JSON.
#include <latent/core/detail/pick_rows.hpp>
#include <latent/noisy_or/exact_posterior.hpp>
#include <latent/noisy_or/gibbs_posterior.hpp>
#include <latent/noisy_or/network_files.hpp>
#include <latent/tensor/detail/split_columns.hpp>

#include "measure.hpp"
#include "support/program.hpp"

namespace {

struct Settings {
  std::string method;
  std::filesystem::path folder;
  latent::GibbsOptions sampling;
};

void fit(const Settings& s) {
  const auto net = latent::load_noisy_or<double>(s.folder);
  const latent::Evidence evidence{.positive = latent::detail::all_indices(net.findings())};
  latent::Vector<double> marginals;
  latent::bench::print_cost([&] {
    marginals = s.method == "exact" ? latent::exact_posterior(net, evidence).marginals
                                    : latent::gibbs_posterior(net, evidence, s.sampling).marginals;
  });
  latent::write_npy(s.folder / "marginals.npy", marginals);
}

void declare_options(CLI::App& app, Settings& s) {
  app.add_option("method", s.method)->required()->check(CLI::IsMember({"exact", "gibbs"}));
  app.add_option("folder", s.folder, "Holds a network whose findings are all present, and gets marginals.npy")
      ->required();
  app.add_option("--sweeps", s.sampling.max_sweeps);
  examples::add_run_options(app, s.sampling.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { fit(settings); });
}

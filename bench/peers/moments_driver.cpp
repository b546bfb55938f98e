// Fits a model for bench/peers/compare_moments.py, and prints the time and peak memory as JSON.
#include <latent/io/npy.hpp>
#include <latent/moments/fit_gaussian_mixture.hpp>
#include <latent/moments/fit_hmm.hpp>
#include <latent/moments/fit_ica.hpp>

#include "measure.hpp"
#include "support/program.hpp"

namespace {

using latent::Matrix;
using latent::bench::print_cost;

struct Settings {
  std::string method;
  std::filesystem::path folder;
  latent::Index k = 1;
  double floor = 0;
  latent::Run run;
};

void fit_mixture(const Settings& s, const Matrix<double>& x) {
  using enum latent::Covariance;
  latent::MixtureOptions options{.covariance = s.method == "full"   ? full
                                               : s.method == "diag" ? diagonal
                                                                    : spherical,
                                 .run = s.run};
  if (s.floor > 0) options.variance_floor = s.floor;
  latent::GaussianMixture<double> model;
  print_cost([&] { model = latent::fit_gaussian_mixture(x, s.k, options); });
  Matrix<double> covariances(s.k, model.covariances[0].size());
  for (latent::Index j = 0; j < s.k; ++j)
    std::copy_n(model.covariances[j].data(), covariances.cols(), &covariances(j, 0));
  latent::write_npy(s.folder / "weights.npy", model.weights);
  latent::write_npy(s.folder / "means.npy", model.means);
  latent::write_npy(s.folder / "covariances.npy", covariances);
}

void fit(const Settings& s) {
  const Matrix<double> x = latent::read_npy<double>(s.folder / "data.npy");
  if (s.method == "hmm") {
    const std::vector<int> symbols(x.data(), x.data() + x.size());
    latent::Hmm model;
    print_cost([&] { model = latent::fit_hmm(symbols, s.k, {.run = s.run}); });
    latent::write_npy(s.folder / "transitions.npy", model.transitions);
    latent::write_npy(s.folder / "emissions.npy", model.emissions);
  } else if (s.method == "ica") {
    latent::IcaModel<double> model;
    print_cost([&] { model = latent::fit_ica(x, s.k, {.run = s.run}); });
    latent::write_npy(s.folder / "components.npy", model.components);
  } else {
    fit_mixture(s, x);
  }
}

void declare_options(CLI::App& app, Settings& s) {
  app.add_option("method", s.method)->required()->check(CLI::IsMember({"spherical", "diag", "full", "hmm", "ica"}));
  app.add_option("folder", s.folder, "Holds data.npy, and gets the model")->required();
  app.add_option("-k", s.k);
  app.add_option("--floor", s.floor);
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { fit(settings); });
}

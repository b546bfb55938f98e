// Fits a tensor for bench/peers/compare_tensor.py, and prints the time and peak memory as JSON.
#include <iostream>
#include <latent/io/npy.hpp>
#include <latent/tensor/fit_cp.hpp>
#include <latent/tensor/fit_symmetric_cp.hpp>
#include <latent/tensor/tensor_power.hpp>

#include "measure.hpp"
#include "support/program.hpp"

namespace {

struct Settings {
  std::string method;
  std::filesystem::path folder;
  latent::Index k = 1;
  latent::Run run;
};

void fit(const Settings& s) {
  const auto t = latent::read_npy_tensor<double>(s.folder / "tensor.npy");
  latent::CpModel<double> model;
  latent::bench::print_cost([&] {
    if (s.method == "cp") {
      model = latent::fit_cp(t, s.k, {.run = s.run});
    } else if (s.method == "power") {
      model = as_cp(latent::tensor_power(t, s.k, {.run = s.run}), t.order());
    } else {
      model = as_cp(latent::fit_symmetric_cp(t, s.k, {.run = s.run}), t.order());
    }
  });
  latent::write_npy(s.folder / "weights.npy", model.weights);
  for (latent::Index mode = 0; mode < t.order(); ++mode) {
    latent::write_npy(s.folder / ("factor_" + std::to_string(mode) + ".npy"), model.factors[mode]);
  }
}

void declare_options(CLI::App& app, Settings& s) {
  app.add_option("method", s.method)->required()->check(CLI::IsMember({"cp", "power", "symmetric"}));
  app.add_option("folder", s.folder, "Holds tensor.npy, and gets the model")->required();
  app.add_option("-k", s.k);
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { fit(settings); });
}

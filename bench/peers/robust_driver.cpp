// Runs an estimator for bench/peers/compare_robust.py, and prints the time and peak memory as JSON.
#include <latent/io/npy.hpp>
#include <latent/robust/robust_covariance.hpp>
#include <latent/sos/sos_bounds.hpp>

#include "measure.hpp"
#include "support/program.hpp"

namespace {

struct Settings {
  std::string method;
  std::filesystem::path folder;
  latent::Run run;
};

latent::Matrix<double> estimate(const Settings& s, const latent::Matrix<double>& x) {
  if (s.method == "covariance") return latent::robust_covariance(x, 0.1, {.run = s.run}).covariance;
  if (s.method == "sos")
    return latent::Matrix<double>{{latent::sos_fourth_moment(x, {.tolerance = 1e-4, .run = s.run}).bound}};
  const latent::Index known = s.method == "known" ? x.cols() : 0;
  return latent::robust_mean(x, 0.1, {.covariance = latent::Matrix<double>::Identity(known, known), .run = s.run}).mean;
}

void fit(const Settings& s) {
  const auto x = latent::read_npy<double>(s.folder / "data.npy");
  latent::Matrix<double> result;
  latent::bench::print_cost([&] { result = estimate(s, x); });
  latent::write_npy(s.folder / "result.npy", result);
}

void declare_options(CLI::App& app, Settings& s) {
  app.add_option("method", s.method)->required()->check(CLI::IsMember({"mean", "known", "covariance", "sos"}));
  app.add_option("folder", s.folder, "Holds data.npy, and gets result.npy")->required();
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { fit(settings); });
}

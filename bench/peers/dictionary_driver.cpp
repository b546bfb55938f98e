// Codes signals or learns atoms for bench/peers/compare_dictionary.py, and prints the time and peak memory as JSON.
#include <latent/dictionary/fit_dictionary.hpp>
#include <latent/io/npy.hpp>

#include "measure.hpp"
#include "support/program.hpp"

namespace {

struct Settings {
  std::string method;
  std::filesystem::path folder;
  latent::Index sparsity = 1;
  latent::Run run;
};

void fit(const Settings& s) {
  const auto x = latent::read_npy<double>(s.folder / "signals.npy");
  auto atoms = latent::read_npy<double>(s.folder / "atoms.npy");
  if (s.method == "fit") {
    latent::bench::print_cost(
        [&] { atoms = latent::fit_dictionary(x, atoms.rows(), s.sparsity, {.run = s.run}).atoms; });
    latent::write_npy(s.folder / "result.npy", atoms);
    return;
  }
  const latent::EncodeOptions options{.coder = s.method == "omp" ? latent::Coder::omp : latent::Coder::ols,
                                      .run = s.run};
  latent::SparseMatrix<double> codes;
  latent::bench::print_cost([&] { codes = latent::sparse_encode(x, atoms, s.sparsity, options); });
  latent::write_npy(s.folder / "result.npy", latent::Matrix<double>(codes));
}

void declare_options(CLI::App& app, Settings& s) {
  app.add_option("method", s.method)->required()->check(CLI::IsMember({"fit", "omp", "ols"}));
  app.add_option("folder", s.folder, "Holds signals.npy and atoms.npy, of which a fit takes only the number")
      ->required();
  app.add_option("-s", s.sparsity);
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { fit(settings); });
}

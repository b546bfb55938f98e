// Decomposes a tensor into components of rank one, and draws their factors.
#include <iomanip>
#include <iostream>
#include <latent/io/npy.hpp>
#include <latent/io/tns.hpp>
#include <latent/tensor/compare_ranks.hpp>
#include <latent/tensor/fit_cp.hpp>

#include "support/input.hpp"
#include "support/pictures.hpp"
#include "support/program.hpp"

namespace {

using latent::Index;
using Model = latent::CpModel<double>;

struct Settings {
  std::string input;
  std::string mask;
  std::string output = "decomposed";
  Index k = 0;
  Index max_rank = 8;
  latent::CpOptions fit;
};

latent::Tensor<double> read_dense(const std::filesystem::path& path) {
  // Read in place where possible: unpacking holds a second copy.
  if (path.extension() == ".npy") return latent::read_npy_tensor<double>(path);
  return examples::read_input(path, [](std::istream& stream) { return latent::read_npy_tensor<double>(stream); });
}

latent::Tensor<bool> read_mask(const std::filesystem::path& path) {
  const latent::Tensor<double> mask = read_dense(path);
  latent::require((mask.values().array() == 0 || mask.values().array() == 1).all(), path.string(),
                  ": a mask must hold only 0 for missing and 1 for observed");
  return latent::Tensor<bool>::copy_of(mask.view());
}

Index choose_rank(const latent::RankComparison& comparison) {
  std::cout << "rank  residual  core consistency\n";
  for (const auto& [rank, report, consistency] : comparison.fits) {
    std::cout << std::setw(4) << rank << std::setw(10) << std::setprecision(4) << report.residual << std::setw(18)
              << (consistency ? std::to_string(std::lround(*consistency)) : "-") << "  " << report.message << '\n';
  }
  const Index k = std::max<Index>(comparison.suggested, 1);
  std::cout << "Taking rank " << k << "; -k sets another"
            << (k == std::ssize(comparison.fits) ? ", and a higher --max-rank may find more.\n" : ".\n");
  return k;
}

void save(const Model& model, const std::filesystem::path& folder) {
  constexpr Index most_plotted = 14;
  const Index k = model.weights.size();
  std::vector<examples::LinePlot> plots;
  std::filesystem::create_directories(folder);
  latent::StagedFiles files;
  files.add(folder / "weights.npy", [&](std::ostream& out) { latent::write_npy(out, model.weights); });
  for (const latent::Matrix<double>& factor : model.factors) {
    const std::string mode = std::to_string(plots.size());
    files.add(folder / ("factor_" + mode + ".npy"), [&](std::ostream& out) { latent::write_npy(out, factor); });
    plots.push_back(
        {.title = "Mode " + mode, .y = factor.leftCols(std::min(k, most_plotted)).transpose(), .first_number = 0});
  }
  files.add(folder / "factors.svg", [&](std::ostream& out) { examples::write_line_plots(out, plots); });
  files.commit();
  std::cout << "Saved weights.npy, factor_0.npy to factor_" << plots.size() - 1 << ".npy and factors.svg"
            << (k > most_plotted ? " (of the largest components)" : "") << " in " << folder.string() << '\n';
}

template <latent::TensorInput T>
void decompose(const T& tensor, const Settings& settings) {
  const Model model = latent::naming_file(settings.input, [&] {
    std::cout << "A tensor of " << latent::shape_text(tensor.shape()) << '\n';
    const Index k =
        settings.k > 0 ? settings.k : choose_rank(latent::compare_ranks(tensor, settings.max_rank, settings.fit));
    const examples::FitTimer timer;
    Model fitted = latent::fit_cp(tensor, k, settings.fit);
    timer.finish(fitted.report);
    return fitted;
  });
  std::cout << std::setprecision(6) << "Relative residual " << model.report.residual << ", from the "
            << to_string(model.report.start) << " start\n";
  for (Index r = 0; r < model.weights.size(); ++r)
    std::cout << "component " << r << ": weight " << model.weights[r] << '\n';
  save(model, settings.output);
}

void read_and_decompose(Settings settings) {
  latent::Tensor<bool> observed;
  if (!settings.mask.empty()) {
    observed = read_mask(settings.mask);
    settings.fit.missing.observed = observed.view();
  }
  if (examples::extension_of(settings.input) == ".npy") {
    decompose(read_dense(settings.input), settings);
  } else {
    decompose(
        examples::read_input(settings.input, [](std::istream& stream) { return latent::read_tns<double>(stream); }),
        settings);
  }
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("decompose")->description("Decomposes a tensor into components of rank one (CP, or PARAFAC).");
  app.add_option("input", s.input, "A dense .npy, or a sparse .tns with indices from 1; .gz too")->required();
  app.add_option("-k,--rank", s.k, "Number of components (default: compare ranks, and choose)")
      ->check(CLI::Range(1, 2000));
  app.add_option("--max-rank", s.max_rank, "The highest rank to compare")->capture_default_str();
  app.add_option("-o,--output", s.output, "Folder for the results")->capture_default_str();
  app.add_flag("--nonnegative", s.fit.nonnegative, "Keep every factor nonnegative");
  app.add_flag("--nan-missing", s.fit.missing.nan, "NaN marks a missing entry");
  app.add_option("--mask", s.mask, "An .npy of the input's shape: 1 where observed, 0 where missing");
  app.add_option("--max-iterations", s.fit.max_iterations, "Sweeps in one run of ALS")->capture_default_str();
  examples::add_run_options(app, s.fit.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { read_and_decompose(settings); });
}

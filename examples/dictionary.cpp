// Learns a dictionary from a table's rows or an image's patches, draws its atoms, and denoises or inpaints an image.
#include <iomanip>
#include <iostream>
#include <latent/dictionary/restore_image.hpp>
#include <latent/io/npy.hpp>
#include <latent/io/write_matrix_market.hpp>
#include <limits>

#include "support/apply.hpp"
#include "support/images.hpp"
#include "support/matrix.hpp"
#include "support/program.hpp"
#include "support/results.hpp"

namespace {

using latent::Index;
using latent::require;
using Model = latent::Dictionary<double>;
using Pixels = latent::Matrix<double>;

struct Settings {
  std::string input;
  std::string apply;
  examples::OutputOptions output{"dictionary-results"};
  Index atom_count = 256;
  Index sparsity = 5;
  bool has_sparsity = false;
  Index side = 8;
  bool denoise = false;
  double noise = 0;
  std::string mask;
  examples::TableOptions table;
  latent::Run run;
};

/// Adds the atoms and their picture to the files: squares if their length allows, and otherwise strips.
void add_atoms(examples::Results& results, const Model& model, const std::vector<std::string>& labels = {},
               const std::string& sparsity = {}) {
  const latent::Matrix<double>& atoms = model.atoms;
  examples::add_model(results, model, labels, sparsity);
  const Index side = std::lround(std::sqrt(static_cast<double>(atoms.cols())));
  const Index width = side * side == atoms.cols() ? side : atoms.cols();
  results.add("atoms.png", [&](std::ostream& out) { examples::write_png(out, examples::tiles_of(atoms, width)); });
}

template <latent::DenseData Signals>
Model learn(const Signals& signals, const Settings& settings) {
  const examples::FitTimer timer;
  auto [atoms, report] = latent::fit_dictionary(signals, settings.atom_count, settings.sparsity, {.run = settings.run});
  timer.finish(report);
  std::cout << std::setprecision(3) << "Relative error " << report.residual << " (median " << report.median_residual
            << "), coherence " << report.coherence << ". Atoms are used by " << 100 * report.use.minCoeff() << "% to "
            << 100 * report.use.maxCoeff() << "% of the signals.\n";
  return {std::move(atoms), std::move(report)};
}

latent::SparseMatrix<double> encode(const latent::Table<double>& table, const Model& model, Index sparsity,
                                    const latent::Run& run) {
  return latent::sparse_encode(table.values, model.atoms, sparsity, {.coder = latent::Coder::ols, .run = run});
}

void learn_from_table(const Settings& settings) {
  require(!settings.denoise && settings.noise == 0 && settings.mask.empty(), settings.input,
          ": must be an image to be denoised or inpainted");
  latent::Table<double> table = examples::read_dense_table(settings.input, settings.table);
  auto results = examples::Results::in_folder("dictionary", settings.output,
                                              examples::with_model_files<Model>({"codes.mtx", "atoms.png"}));
  const Model model = latent::naming_file(settings.input, [&] {
    examples::print_columns(table);
    return learn(table.values, settings);
  });
  const auto codes = encode(table, model, settings.sparsity, settings.run);
  add_atoms(results, model, table.column_names, std::to_string(settings.sparsity));
  results.add("codes.mtx", [&](std::ostream& out) { latent::write_matrix_market(out, codes); });
  results.commit();
}

void learn_from_image(const Settings& settings, const examples::Image& image) {
  auto results =
      examples::Results::in_folder("dictionary", settings.output, examples::with_model_files<Model>({"atoms.png"}));
  Pixels grey = Pixels::Zero(image.colours[0].rows(), image.colours[0].cols());
  for (const Pixels& colour : image.colours) grey += colour;
  const auto fit = [&] { return learn(latent::ImagePatches(grey, settings.side), settings); };
  add_atoms(results, latent::naming_file(settings.input, fit));
  results.commit();
}

/// Sets the pixels that are bright in the mask to NaN.
void cut_gaps(examples::Image& image, const std::string& path) {
  const examples::Image mask = examples::read_image(path);
  for (Pixels& colour : image.colours) {
    require(mask.colours[0].rows() == colour.rows() && mask.colours[0].cols() == colour.cols(), path,
            ": must have the image's size, ", colour.cols(), " x ", colour.rows());
    for (const Pixels& brightness : mask.colours) {
      for (Index e = 0; e < colour.size(); ++e) {
        const bool shows = mask.alpha.size() == 0 || mask.alpha.data()[e] > 127;
        if (shows && brightness.data()[e] > 127) colour.data()[e] = std::numeric_limits<double>::quiet_NaN();
      }
    }
  }
  std::cout << "The mask covers " << image.colours[0].array().isNaN().count() << " pixels.\n";
}

void restore(const Settings& settings, examples::Image image) {
  if (!settings.mask.empty()) cut_gaps(image, settings.mask);
  auto results = examples::Results::in_folder(
      "dictionary", settings.output, examples::with_model_files<Model>({"restored.png", "restored.npy", "atoms.png"}));
  latent::RestoreOptions options{.side = settings.side, .atom_count = settings.atom_count, .run = settings.run};
  Model model;
  for (Pixels& colour : image.colours) {
    options.noise = settings.denoise && settings.noise == 0 ? latent::estimate_noise(colour) : settings.noise;
    if (settings.denoise || options.noise > 0)
      std::cout << "Taking out noise of deviation " << std::setprecision(3) << options.noise << ".\n";
    const examples::FitTimer timer;
    auto restored = latent::naming_file(settings.input, [&] { return latent::restore_image(colour, options); });
    timer.finish(restored.report);
    colour = std::move(restored.image);
    model = {std::move(restored.atoms), restored.report};
  }
  add_atoms(results, model);
  results.add("restored.png", [&](std::ostream& out) { examples::write_png(out, image); });
  // The PNG has only 8 bits.
  const Index height = image.colours[0].rows();
  const Index count = std::ssize(image.colours);
  Pixels all(count * height, image.colours[0].cols());
  for (Index c = 0; c < count; ++c) all.middleRows(c * height, height) = image.colours[c];
  results.add("restored.npy", [&](std::ostream& out) {
    latent::write_npy(out, latent::Tensor<double>({count, height, all.cols()}, all));
  });
  results.commit();
}

void run(const Settings& settings) {
  if (!examples::is_image(settings.input)) {
    learn_from_table(settings);
  } else if (settings.denoise || settings.noise != 0 || !settings.mask.empty()) {
    restore(settings, examples::read_image(settings.input));
  } else {
    learn_from_image(settings, examples::read_image(settings.input));
  }
}

void apply_model(const Settings& settings) {
  const auto model = latent::load_model<Model>(settings.apply);
  const latent::Table<double> table = examples::read_like_model(settings.input, settings.table, settings.apply);
  auto results = examples::applied_results("dictionary", settings.output, "codes.mtx");
  const Index sparsity = settings.has_sparsity
                             ? settings.sparsity
                             : latent::parse<Index>(examples::load_labels(settings.apply).settings).value_or(0);
  require(sparsity > 0, settings.apply, ": does not record a sparsity; give one with -s");
  const auto codes = latent::naming_file(settings.input, [&] { return encode(table, model, sparsity, settings.run); });
  results.add([&](std::ostream& out) { latent::write_matrix_market(out, codes); });
  results.commit();
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("dictionary")->description("Learns atoms of which a table's rows, or an image's patches, are sparse sums.");
  app.add_option("input", s.input, "An image (PNG, JPEG, BMP, PGM, PPM), or a table (.npy, .mtx, CSV, TSV); .gz too")
      ->required();
  app.add_option("-k,--atoms", s.atom_count, "Number of atoms")->capture_default_str();
  auto* const sparsity = app.add_option("-s,--sparsity", s.sparsity, "Most atoms in a signal")->capture_default_str();
  sparsity->each([&](const std::string&) { s.has_sparsity = true; });
  app.add_option("--patch", s.side, "Side of an image's patches")->capture_default_str()->check(CLI::Range(2, 32));
  app.add_flag("--denoise", s.denoise, "Take noise out of the image, estimating its level")->excludes(sparsity);
  app.add_option("--noise", s.noise, "Take out noise of this deviation, where white is 255")
      ->check(CLI::Range(0.0, 255.0))
      ->excludes(sparsity);
  app.add_option("--inpaint", s.mask, "An image that is white where pixels are to be filled in")->excludes(sparsity);
  examples::add_table_options(app, s.table);
  examples::add_output_options(app, s.output);
  examples::add_apply_option(app, s.apply, "the codes of a table's rows", {"-k", "--denoise", "--noise", "--inpaint"});
  examples::add_run_options(app, s.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); },
      [&] { settings.apply.empty() ? run(settings) : apply_model(settings); });
}

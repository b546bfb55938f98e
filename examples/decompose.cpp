// Decomposes a tensor into components of rank one, and draws their factors.
#include <iomanip>
#include <iostream>
#include <latent/io/npy.hpp>
#include <latent/io/tns.hpp>
#include <latent/tensor/compare_ranks.hpp>
#include <latent/tensor/fit_cp.hpp>
#include <latent/tensor/infer_scores.hpp>

#include "support/apply.hpp"
#include "support/input.hpp"
#include "support/matrix.hpp"
#include "support/pictures.hpp"
#include "support/program.hpp"
#include "support/results.hpp"

namespace {

using latent::Index;
using Model = latent::CpModel<double>;

struct Settings {
  std::string input;
  std::string apply;
  Index mode = 0;
  std::string mask;
  examples::OutputOptions output{"decomposed"};
  Index k = 0;
  Index max_rank = 8;
  examples::TableOptions table;
  latent::CpOptions fit;
};

latent::Tensor<double> read_dense(const std::filesystem::path& path) {
  examples::open_input(path);  // which marks it as an input
  // Read in place where possible: unpacking holds a second copy.
  if (path.extension() == ".npy") return latent::read_npy_tensor<double>(path);
  return examples::read_input(path, [](std::istream& stream) { return latent::read_npy_tensor<double>(stream); });
}

latent::SparseTensor<double> tensor_of(const latent::SparseMatrix<double>& matrix) {
  latent::Matrix<Index> indices(matrix.nonZeros(), 2);
  latent::Vector<double> values(matrix.nonZeros());
  for (Index i = 0, e = 0; i < matrix.rows(); ++i) {
    for (latent::SparseMatrix<double>::InnerIterator entry(matrix, i); entry; ++entry, ++e) {
      indices.row(e) << i, entry.col();
      values[e] = entry.value();
    }
  }
  return {{matrix.rows(), matrix.cols()}, indices, values};
}

latent::SparseTensor<double> read_sparse(const std::filesystem::path& path, const examples::TableOptions& options) {
  if (examples::is_matrix_format(path)) return tensor_of(examples::read_matrix(path, options).sparse);
  return latent::naming_file(path, [&] {
    latent::require(!options.transpose,
                    "--transpose does not apply to a list of entries; order its modes with --columns");
    const latent::Text text = examples::read_text(path, options.encoding);
    latent::require(!examples::is_matrix_market(path, text.view()), "is Matrix Market, so its name must end in .mtx");
    const latent::Frame frame(latent::Text(latent::without_comments(std::string(text.view()))), options.csv);
    const std::vector<Index> columns = frame.chosen({latent::ColumnType::number});
    examples::print_set_aside(frame.set_aside(columns));
    latent::SparseTensor<double> tensor = latent::tensor_of<double>(frame, columns);
    examples::check_extent(std::ranges::max(tensor.shape()), frame.rows());
    return tensor;
  });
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

/// Whether neighbours along a mode are alike, as wavelengths and times are and samples are not. Shuffled values have a
/// von Neumann ratio of 2.
bool is_ordered(const latent::Matrix<double>& factor) {
  constexpr Index fewest = 8;
  const Index n = factor.rows();
  return n >= fewest && (factor.topRows(n - 1) - factor.bottomRows(n - 1)).squaredNorm() <
                            (factor.rowwise() - factor.colwise().mean()).squaredNorm();
}

void save(const Model& model, bool nonnegative, examples::Results& results) {
  constexpr Index most_plotted = 14;
  const Index shown = std::min(model.weights.size(), most_plotted);
  std::vector<examples::Plot> plots;
  examples::add_model(results, model, {}, nonnegative ? "nonnegative" : "");
  for (const latent::Matrix<double>& factor : model.factors) {
    const latent::Matrix<double> largest = factor.leftCols(shown);
    const examples::Mark mark = is_ordered(largest) ? examples::Mark::line : examples::Mark::bars;
    plots.push_back({latent::concat("Mode ", plots.size(), shown < factor.cols() ? ", the largest components" : ""),
                     "index, from 0", examples::series_of(largest.transpose(), 0, mark)});
  }
  results.add("factors.svg", [&](std::ostream& out) { examples::write_plots(out, plots); });
  results.commit();
}

template <latent::TensorInput T>
void apply_model(const T& tensor, const Settings& settings) {
  const auto model = latent::load_model<Model>(settings.apply);
  const bool nonnegative = settings.fit.nonnegative || examples::load_labels(settings.apply).settings == "nonnegative";
  auto results = examples::applied_results("decompose", settings.output, "scores.csv");
  const auto scores = latent::naming_file(settings.input, [&] {
    return latent::infer_scores(model, tensor, {settings.mode, nonnegative, settings.fit.missing, settings.fit.run});
  });
  examples::save_table(results, examples::numbered_table(scores, "component", 0));
}

template <latent::TensorInput T>
void decompose(const T& tensor, const Settings& settings) {
  if (!settings.apply.empty()) return apply_model(tensor, settings);
  const auto names = examples::with_model_files({"factors.svg"},
                                                Model{.factors = std::vector<latent::Matrix<double>>(tensor.order())});
  auto results = examples::Results::in_folder("decompose", settings.output, names);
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
  save(model, settings.fit.nonnegative, results);
}

void read_and_decompose(Settings settings) {
  latent::Tensor<bool> observed;
  if (!settings.mask.empty()) {
    observed = read_mask(settings.mask);
    settings.fit.missing.observed = observed.view();
  }
  if (examples::extension_of(settings.input) == ".npy") {
    latent::require(!settings.table.rearranges(), "--transpose, --columns and --ignore do not apply to a dense tensor");
    decompose(read_dense(settings.input), settings);
  } else {
    decompose(read_sparse(settings.input, settings.table), settings);
  }
}

void declare_options(CLI::App& app, Settings& s) {
  app.name("decompose")->description("Decomposes a tensor into components of rank one (CP, or PARAFAC).");
  app.add_option("input", s.input, "A dense .npy, a sparse .tns with indices from 1, or .mtx; .gz too")->required();
  app.add_option("-k,--rank", s.k, "Number of components (default: compare ranks, and choose)")
      ->check(CLI::Range(1, 2000));
  app.add_option("--max-rank", s.max_rank, "The highest rank to compare")->capture_default_str();
  examples::add_output_options(app, s.output);
  app.add_flag("--nonnegative", s.fit.nonnegative, "Keep every factor nonnegative");
  app.add_flag("--nan-missing", s.fit.missing.nan, "NaN marks a missing entry");
  app.add_option("--mask", s.mask, "An .npy of the input's shape: 1 where observed, 0 where missing");
  app.add_option("--max-iterations", s.fit.max_iterations, "Sweeps in one run of ALS")->capture_default_str();
  examples::add_table_options(app, s.table);
  examples::add_apply_option(app, s.apply, "the scores of new samples", {"-k", "--max-rank", "--max-iterations"});
  app.add_option("--mode", s.mode, "With --apply, the mode along which the samples lie, from 0")->needs("--apply");
  examples::add_run_options(app, s.fit.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { read_and_decompose(settings); });
}

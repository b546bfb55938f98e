// Completes a matrix or a tensor, or divides a graph, for bench/peers/compare_completion.py. Prints the cost as JSON.
#include <latent/communities/fit_communities.hpp>
#include <latent/completion/complete_matrix.hpp>
#include <latent/completion/complete_tensor.hpp>
#include <latent/io/npy.hpp>

#include "measure.hpp"
#include "support/program.hpp"

namespace {

using latent::Index;

struct Settings {
  std::string method;
  std::filesystem::path folder;
  Index k = 1;
  latent::CompletionOptions fit;
};

/// From the arrays of a SciPy CSR matrix.
latent::SparseMatrix<double> read_csr(const std::filesystem::path& folder) {
  const latent::Matrix<int> starts = latent::read_npy<double>(folder / "indptr.npy").cast<int>();
  const latent::Matrix<int> columns = latent::read_npy<double>(folder / "indices.npy").cast<int>();
  const latent::Matrix<double> values = latent::read_npy<double>(folder / "data.npy");
  return Eigen::Map<const latent::SparseMatrix<double>>(starts.size() - 1, columns.maxCoeff() + 1, values.size(),
                                                        starts.data(), columns.data(), values.data());
}

void fit(const Settings& s) {
  const auto save = [&](const std::string& name, const auto& array) {
    latent::write_npy(s.folder / (name + ".npy"), array);
  };
  if (s.method == "tensor") {
    const latent::Matrix<Index> indices = latent::read_npy<double>(s.folder / "indices.npy").cast<Index>();
    const latent::SparseTensor<double> t(latent::Shape(indices.cols(), indices.maxCoeff() + 1), indices,
                                         latent::read_npy<double>(s.folder / "data.npy"));
    latent::CpModel<double> model;
    latent::bench::print_cost([&] { model = latent::complete_tensor(t, s.k, {.run = s.fit.run}); });
    save("weights", model.weights);
    for (Index mode = 0; mode < t.order(); ++mode) save("factor_" + std::to_string(mode), model.factors[mode]);
    return;
  }
  const latent::SparseMatrix<double> x = read_csr(s.folder);
  if (s.method == "graph") {
    std::vector<Index> labels;
    latent::bench::print_cost([&] { labels = latent::fit_communities(x, s.k, {.run = s.fit.run}).labels; });
    save("labels", latent::Vector<double>(latent::Vector<Index>::Map(labels.data(), x.rows()).cast<double>()));
    return;
  }
  latent::CompletedMatrix<double> model;
  latent::bench::print_cost([&] { model = latent::complete_matrix(x, s.k, s.fit); });
  save("rows", model.row_factors);
  save("columns", model.column_factors);
  save("row_biases", latent::Vector<double>(model.row_biases.array() + model.mean));
  save("column_biases", model.column_biases);
}

void declare_options(CLI::App& app, Settings& s) {
  app.add_option("method", s.method)->required()->check(CLI::IsMember({"matrix", "tensor", "graph"}));
  app.add_option("folder", s.folder, "Holds the data, and gets the result")->required();
  app.add_option("-k", s.k);
  app.add_option("--ridge", s.fit.ridge);
  examples::add_run_options(app, s.fit.run);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return examples::run_program(
      argc, argv, [&](CLI::App& app) { declare_options(app, settings); }, [&] { fit(settings); });
}

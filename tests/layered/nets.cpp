#include <latent/core/detail/pick_rows.hpp>
#include <latent/layered.hpp>
#include <latent/layered/detail/model.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/tensor/detail/split_columns.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

/// Each unit has random parents: `fan_ins[l]` of each sign. `active` top units are on in the mean row.
LayeredNet planted_layers(const std::vector<Index>& sizes, const std::vector<Index>& fan_ins, double active,
                          std::int64_t seed) {
  Random random(seed, -9);
  LayeredNet net{.rates = Vector<double>::Constant(sizes.back(), active / static_cast<double>(sizes.back()))};
  for (std::size_t l = 1; l < sizes.size(); ++l) {
    const Index fan_in = fan_ins[l - 1];
    detail::Wires parents(sizes[l - 1]);
    for (auto& wires : parents) {
      std::vector<Index> chosen = random.subset(2 * fan_in, sizes[l]);
      random.shuffle(chosen);
      for (Index i = 0; i < 2 * fan_in; ++i) wires.push_back({static_cast<int>(chosen[i]), i < fan_in ? 1 : -1});
    }
    net.weights.push_back(detail::as_weights(detail::reversed(parents, sizes[l]), sizes[l - 1]));
  }
  return net;
}

/// The least, over layers, of the right edges' share of the true ones; and the same of those that were found.
Eigen::Array2d edge_recovery(const LayeredNet& truth, const LayeredNet& found) {
  std::vector<Index> matches = detail::all_indices(truth.weights[0].cols());  // of each found unit
  Eigen::Array2d least(1, 1);
  for (std::size_t l = 0; l < truth.weights.size(); ++l) {
    const Matrix<double> wanted = truth.weights[l];
    const Matrix<double> weights = found.weights[l];
    Matrix<double> renumbered = Matrix<double>::Zero(weights.rows(), wanted.cols());
    for (Index v = 0; v < weights.cols(); ++v) renumbered.col(matches[v]) += weights.col(v);
    const Matrix<double> agreements = detail::multiply(renumbered, wanted.transpose());
    matches.resize(weights.rows());
    Vector<double> right = Vector<double>::Zero(wanted.rows());
    for (Index u = 0; u < weights.rows(); ++u) {
      const double agreement = agreements.row(u).maxCoeff(&matches[u]);
      right[matches[u]] = std::max(right[matches[u]], agreement);
    }
    least = least.min(right.sum() / Eigen::Array2d(truth.weights[l].nonZeros(), found.weights[l].nonZeros()));
  }
  return least;
}

TEST_CASE("One layer is found exactly, and explains new rows") {
  const LayeredNet truth = planted_layers({150, 12}, {1}, 1, 1);
  const SparseMatrix<double> x = sample(truth, 1500);
  const LayeredNet net = fit_layered_net(x, 1, {.run = {.threads = 1}});
  CHECK(edge_recovery(truth, net).minCoeff() == 1);
  CHECK((net.report.status == Status::converged && net.report.residual == 0));
  CHECK(std::abs(net.rates.sum() - 1) < 0.1);
  CHECK(edge_recovery(net, fit_layered_net(x, 1, {.run = {.threads = 3}})).minCoeff() == 1);

  const Matrix<double> fresh = sample(truth, 100, {.seed = 5});
  const Matrix<double> drive =
      detail::multiply(Matrix<double>(infer_layers(net, fresh)[0]), Matrix<double>(net.weights[0]));
  CHECK(max_difference(drive.cwiseMax(0).cwiseMin(1), fresh) == 0);
  CHECK(fit_layered_net(sample(truth, 600), 1).report.status == Status::assumption_violated);
  CHECK(fit_layered_net(x, 2).report.message.starts_with("hidden layer 1 has 0 units"));
  CHECK(fit_layered_net(x, 2, {.run = {.progress = [](const Progress&) { return false; }}}).report.status ==
        Status::cancelled);
}

TEST_CASE("Two hidden layers are found with 99% of their edges", "[.large]") {
  for (std::int64_t seed = 0; seed < 3; ++seed) {
    const LayeredNet truth = planted_layers({2400, 360, 150}, {2, 6}, 1.2, seed);
    const LayeredNet net = fit_layered_net(sample(truth, 40000, {seed}), 2);
    const Eigen::Array2d shares = edge_recovery(truth, net);
    CHECK(shares[0] >= 0.99);
    CHECK(shares[1] >= 0.98);
    CHECK(net.report.status == Status::converged);
  }
}

TEST_CASE("fit_layered_net refuses bad input") {
  CHECK_REJECTS("X(0, 1) is 2", fit_layered_net(Matrix<double>{{0, 2}}, 1));
  CHECK_REJECTS("layers is 0", fit_layered_net(Matrix<double>{{0, 1}}, 0));
  CHECK_REJECTS("no layers", sample(LayeredNet(), 1));
}

}  // namespace
}  // namespace latent

#include <latent/io/npy.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/metrics.hpp>
#include <latent/nmf.hpp>
#include <latent/synthetic/planted_separable.hpp>

#include "support/testing.hpp"

#ifdef LATENT_TEST_ZLIB
#include "support/gunzip.hpp"
#endif

namespace latent {
namespace {

double mean_angle(const Matrix<double>& truth, const Matrix<double>& found) {
  return match_rows(truth, found, Distance::angle).distances.mean();
}

TEST_CASE("Noiseless separable data is factored exactly, at any brightness and in any units") {
  for (int seed = 0; seed < 12; ++seed) {
    const Index k = 2 + seed;
    const auto planted = planted_separable({.rows = 120,
                                            .columns = seed % 2 == 0 ? k + 1 : 90,
                                            .components = k,
                                            .brightness = seed % 3 * 1.0,
                                            .seed = seed});
    const double unit = std::pow(1e6, seed % 3 - 1);
    const Matrix<double> x = unit * planted.data;
    CAPTURE(seed);
    for (const auto& model : {separable_nmf(x, k), separable_nmf(SparseMatrix<double>(x.sparseView()), k)}) {
      CHECK(model.report.status == Status::converged);
      CHECK(std::ranges::is_permutation(model.anchors, planted.anchors));
      CHECK(mean_angle(planted.components, model.components) < 1e-10);
      CHECK(max_difference(detail::multiply(model.weights, model.components), x) < 1e-10 * x.maxCoeff());
      CHECK(model.weights.minCoeff() >= 0);
    }
  }
}

TEST_CASE("Floats in column order, with zero rows among them, are factored to their precision") {
  const auto planted = planted_separable({.brightness = 1});
  Eigen::MatrixXf x = Eigen::MatrixXf::Zero(510, 50);
  x.topRows(500) = planted.data.cast<float>();
  const NmfModel<float> model = separable_nmf(x, 5);
  CHECK(model.report.status == Status::converged);
  CHECK(std::ranges::is_permutation(model.anchors, planted.anchors));
  CHECK(model.report.residual < 1e-6);
}

TEST_CASE("Under noise the components beat the best single rows") {
  for (const double concentration : {0.1, 1.0}) {
    auto planted = planted_separable({.rows = 1100, .concentration = concentration, .brightness = 0.3, .noise = 0.02});
    const Matrix<double> pure_rows = planted.data(planted.anchors, Eigen::seqN(0, 50));
    planted.data.topRows(20) = 0.02 * Random(1).normal_matrix(20, 50).cwiseMax(0);  // dark rows, which are all noise
    const NmfModel<double> model = separable_nmf(planted.data, 5, {.run = {.threads = 1}});
    CHECK(model.report.status == Status::converged);
    CHECK(mean_angle(planted.components, model.components) < 0.8 * mean_angle(planted.components, pure_rows));
    CHECK(model.report.residual >= model.report.best_residual);
    CHECK(model.weights == separable_nmf(planted.data, 5, {.run = {.threads = 3}}).weights);
    CHECK(model.weights == infer_weights(model, planted.data));
  }
}

TEST_CASE("The report says when the data is not separable with k components") {
  const auto violated = [](const Matrix<double>& x, Index k, const std::string& cause) {
    const NmfModel<double> model = separable_nmf(x, k);
    INFO(model.report.message);
    CHECK(model.report.status == Status::assumption_violated);
    CHECK(model.report.message.find(cause) != std::string::npos);
    CHECK((model.components.allFinite() && model.weights.allFinite()));
  };
  violated(planted_separable().data, 7, "rank 5");
  violated(planted_separable({.noise = 0.01}).data, 7, "does not stand out");
  auto planted = planted_separable();
  for (const Index anchor : planted.anchors) planted.data.row(anchor) = planted.components.colwise().mean();
  violated(planted.data, 5, "no pure row");
  planted = planted_separable({.concentration = 3, .noise = 0.02});
  for (const Index anchor : planted.anchors) planted.data.row(anchor) = planted.components.colwise().mean();
  violated(planted.data, 5, "no pure row");
}

TEST_CASE("The polish fits data that has no pure rows, and warm-starts") {
  auto planted = planted_separable({.rows = 150, .columns = 20, .components = 3, .concentration = 2});
  for (const Index anchor : planted.anchors) planted.data.row(anchor) = planted.components.colwise().mean();
  const NmfModel<double> plain = separable_nmf(planted.data, 3);
  const NmfModel<double> polished = separable_nmf(planted.data, 3, {.polish = true});
  CHECK(polished.report.residual < plain.report.residual / 5);
  CHECK(polished.components.minCoeff() >= 0);

  const NmfModel<double> warm = polish_nmf(planted.data, plain);
  CHECK(warm.report.status == Status::converged);
  CHECK(warm.components == polished.components);
  CHECK(polish_nmf(planted.data, plain, {.max_iterations = 1}).report.status == Status::iteration_limit);
  const Run cancel{.progress = [](const Progress&) { return false; }};
  CHECK(separable_nmf(planted.data, 3, {.run = cancel}).report.status == Status::cancelled);
}

TEST_CASE("One component, one row and one column are factored") {
  const Matrix<double> x{{1, 2, 3}, {2, 4, 6}};
  for (const Matrix<double>& part : {x, Matrix<double>(x.row(0)), Matrix<double>(x.col(0))}) {
    CHECK(separable_nmf(part, 1).report.residual < 1e-14);
  }
}

TEST_CASE("Stray and zero rows do not become components") {
  Matrix<double> x = Matrix<double>::Zero(50, 4);
  x.bottomLeftCorner(48, 3).setConstant(2);
  for (const double stray : {0.0, 0.01}) {
    x(1, 3) = stray;
    CHECK(max_difference(separable_nmf(x, 1).components, x.row(49)) < 1e-12);
  }

  const auto planted = planted_separable();
  Matrix<double> wider = Matrix<double>::Zero(501, 51);
  wider.topLeftCorner(500, 50) = planted.data;
  wider(500, 50) = 0.5;
  CHECK(mean_angle(planted.components, separable_nmf(wider, 5).components.leftCols(50)) < 0.1);
}

TEST_CASE("Slight noise passes when there are only k columns to measure it in") {
  const auto planted = planted_separable({.columns = 3, .components = 3, .concentration = 0.3, .noise = 1e-3});
  CHECK(separable_nmf(planted.data, 3).report.status == Status::converged);
}

TEST_CASE("Bad matrices are refused") {
  Matrix<double> x = Matrix<double>::Ones(4, 3);
  CHECK_REJECTS("k is 4", separable_nmf(x, 4));
  CHECK_REJECTS("k is 0", separable_nmf(x, 0));
  CHECK_REJECTS("empty", separable_nmf(Matrix<double>(0, 3), 1));
  CHECK_REJECTS("norm is 0", separable_nmf(Matrix<double>(0 * x), 1));
  x(2, 1) = -1;
  CHECK_REJECTS("X(2, 1) is -1", separable_nmf(x, 1));
  x(2, 1) = not_a_number;
  CHECK_REJECTS("X(2, 1) is nan", separable_nmf(x, 1));
}

TEST_CASE("Samson's three materials are found to 2.5 degrees", "[.data]") {
  const NmfModel<double> model = separable_nmf(read_npy<double>(data_file("spectra/samson_pixels.npy")), 3);
  CHECK(mean_angle(read_npy<double>(data_file("spectra/samson_endmembers.npy")), model.components) <= 2.5);
  CHECK(model.report.status == Status::converged);
}

TEST_CASE("Dim pure rows are found under relative noise", "[.large]") {
  int right = 0;
  for (int seed = 0; seed < 20; ++seed) {
    auto planted = planted_separable({.seed = seed});
    Random random(seed, 23);
    for (auto row : planted.data.rowwise())
      row.array() *= std::pow(100, random.uniform()) * (1 + 0.05 * random.normal_matrix(1, row.size()).array());
    const NmfModel<double> model = separable_nmf(planted.data, 5);
    const Matrix<double> pure_rows = planted.data(planted.anchors, Eigen::seqN(0, 50));
    right += int{model.report.status == Status::converged &&
                 mean_angle(planted.components, model.components) < mean_angle(planted.components, pure_rows)};
  }
  CHECK(right >= 19);
}

#ifdef LATENT_TEST_ZLIB
TEST_CASE("Jasper's four materials, dark water among them, are found to 5 degrees", "[.data]") {
  std::stringstream file = gunzipped(data_file("spectra/jasper_pixels.npy.gz"));
  const NmfModel<double> model = separable_nmf(read_npy<double>(file), 4);
  CHECK(mean_angle(read_npy<double>(data_file("spectra/jasper_endmembers.npy")), model.components) <= 5);
  CHECK(model.report.status == Status::converged);
}
#endif

}  // namespace
}  // namespace latent

#include <latent/linalg/detail/gemm.hpp>
#include <latent/moments.hpp>
#include <latent/synthetic/planted_sources.hpp>

#include "moments/problems.hpp"
#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("Sources without noise are unmixed, in any units and with redundant channels") {
  const auto planted = planted_sources({.rows = 3000, .dimension = 3, .laplace_sources = 1, .uniform_sources = 2});
  const auto model = fit_ica(planted.data, 3);
  CHECK(model.report.status == Status::converged);
  CHECK(!model.report.noisy);
  CHECK(direction_error(planted.components, model.components) < 0.05);
  const Matrix<double> rebuilt =
      detail::multiply(infer_sources(model, planted.data), model.components).rowwise() + model.mean;
  CHECK(max_difference(rebuilt, planted.data) < 1e-9);
  CHECK(direction_error(model.components, fit_ica(1e-6 * planted.data.array() + 1, 3).components) < 1e-3);
  CHECK(direction_error(model.components, fit_ica(planted.data.cast<float>(), 3).components.cast<double>()) < 1e-3);

  Matrix<double> wider(3000, 5);
  wider << planted.data, planted.data.col(0) - planted.data.col(1), Vector<double>::Constant(3000, 0.1);
  CHECK(direction_error(model.components, fit_ica(wider, 3).components.leftCols(3)) < 1e-3);
  const auto too_many = fit_ica(wider, 5);
  CHECK(too_many.report.status == Status::assumption_violated);
  CHECK(infer_sources(too_many, wider).allFinite());
}

TEST_CASE("A thousand rows show that uniform sources are not Gaussian") {
  CHECK(fit_ica(planted_sources({.rows = 1000, .laplace_sources = 0, .uniform_sources = 4}).data, 4).report.status ==
        Status::converged);
}

TEST_CASE("Gaussian rows have no independent components, and bad input is refused") {
  for (const auto& [n, d] : {std::pair<Index, Index>{50, 1}, {200, 4}, {2000, 2}}) {
    const auto model = fit_ica(Random(n).normal_matrix(n, d), d, {.max_iterations = 20});
    CHECK(model.report.status == Status::assumption_violated);
    CHECK(model.unmixing.allFinite());
  }
  Matrix<double> x = Matrix<double>::Ones(10, 4);
  CHECK(fit_ica(x, 2).report.status == Status::assumption_violated);
  CHECK_REJECTS("k is 7, but must be between 1 and 6", fit_ica(x, 7));
  CHECK_REJECTS("(the number of rows)", fit_ica(x.topRows(2), 3));
  x(3, 1) = not_a_number;
  CHECK_REJECTS("X(3, 1) is nan", fit_ica(x, 2));
  CHECK(fit_ica(planted_sources({.rows = 200}).data, 4, {.run = {.progress = [](const Progress&) { return false; }}})
            .report.status == Status::cancelled);
}

TEST_CASE("A few sources in many channels, and heavy tails beside light ones, are found", "[.large]") {
  int few = 0;
  int mixed = 0;
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed, 23);
    const auto uniform = [&](Index n, Index k) {
      return Matrix<double>(Matrix<double>::NullaryExpr(n, k, [&] { return std::sqrt(12) * random.uniform(); }));
    };
    const Matrix<double> wide = random.normal_matrix(3, 30);
    const Matrix<double> x = detail::multiply(uniform(2000, 3), wide) + 0.01 * random.normal_matrix(2000, 30);
    few += int{direction_error(wide, fit_ica(x, 3).components) < 0.1};

    Matrix<double> sources(10000, 10);
    sources << uniform(10000, 5), random.normal_matrix(10000, 5).array().exp() / 2.16;
    const Matrix<double> square = random.normal_matrix(10, 10);
    const Matrix<double> y = detail::multiply(sources, square) + 0.05 * random.normal_matrix(10000, 10);
    const double plain = direction_error(square, fit_ica(y, 10, {.noise = Noise::none}).components);
    mixed += int{direction_error(square, fit_ica(y, 10).components) < plain + 0.1};
  }
  CHECK(few >= 19);
  CHECK(mixed >= 19);
}

TEST_CASE("A dead channel is no source") {
  const auto planted = planted_sources({.rows = 3000, .dimension = 4, .laplace_sources = 2, .uniform_sources = 2});
  Matrix<double> x = Matrix<double>::Zero(3000, 5);
  x.leftCols(4) = planted.data;
  const auto model = fit_ica(x, 0);
  REQUIRE(model.components.rows() == 4);
  CHECK(direction_error(planted.components, model.components.leftCols(4)) < 0.1);
  CHECK(fit_ica(x, 5).report.has(FindingCode::too_many_components));
}

TEST_CASE("Two sources that swell together, and so have no directions of their own, are flagged") {
  Random random(1);
  Matrix<double> sources = random.normal_matrix(3000, 3);
  for (Index i = 0; i < sources.rows(); ++i) {
    sources.row(i).head(2) *= std::log(random.uniform());
    sources(i, 2) = random.uniform();
  }
  const Report report = fit_ica(detail::multiply(sources, random.normal_matrix(3, 3)), 3).report;
  CHECK(report.status == Status::assumption_violated);
  CHECK(report.message.find("depend on each other") != std::string::npos);
}

}  // namespace
}  // namespace latent

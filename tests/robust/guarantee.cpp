#include <functional>
#include <latent/core/top_indices.hpp>
#include <latent/io/npy.hpp>
#include <latent/robust.hpp>

#include "support/testing.hpp"

#ifdef LATENT_TEST_ZLIB
#include "support/gunzip.hpp"
#endif

namespace latent {
namespace {

/// Of 20 draws of n x 3 standard rows, those in which spoiling a share moves the mean by under `allowed`.
int withstood(Index n, double epsilon, double allowed, const std::function<double(double, Index)>& spoil) {
  int count = 0;
  for (int seed = 0; seed < 20; ++seed) {
    Matrix<double> x = Random(seed, 23).normal_matrix(n, 3);
    const Index bad = std::lround(epsilon * static_cast<double>(n));
    for (Index i = 0; i < bad * 3; ++i) x(i / 3, i % 3) = spoil(x(i / 3, i % 3), i);
    const RobustMean<double> fit = robust_mean(x, epsilon);
    count += int{fit.report.status == Status::converged &&
                 (fit.mean - x.bottomRows(n - bad).colwise().mean()).norm() < allowed};
  }
  return count;
}

TEST_CASE("Many outliers, or a few rows, do not leave the plain mean", "[.large]") {
  const auto shifted = [](double distance) {
    return [distance](double value, Index) { return value + distance / std::sqrt(3); };
  };
  CHECK(withstood(20, 0.45, 0.3, shifted(30)) >= 19);
  CHECK(withstood(30, 0.3, 0.3, shifted(30)) >= 19);
  CHECK(withstood(100, 0.2, 0.3, shifted(6)) >= 19);
  CHECK(withstood(1000, 0.45, 0.1, shifted(100)) >= 19);
  CHECK(withstood(3000, 0.3, 0.2, [](double value, Index) { return 10 * std::abs(value); }) >= 19);
  const auto strung = [](double value, Index place) {
    const Index row = place / 3;
    return value + 3.5 * std::pow(1.18, static_cast<double>(row));
  };
  CHECK(withstood(1000, 0.1, 0.04, strung) >= 19);
}

TEST_CASE("Outliers that outnumber a rare flag are not taken for its other value") {
  Random random(1);
  for (const Index d : {1, 5}) {
    Matrix<double> x = Matrix<double>::NullaryExpr(500, d, [&] { return random.uniform() < 0.1 ? 1.0 : 0; });
    x.topRows(175).setConstant(20);
    CHECK(max_difference(robust_mean(x, 0.35).mean, x.bottomRows(325).colwise().mean()) < 0.02);
    // With so many, the median is no longer the commonest clean value.
    for (double& value : x.reshaped()) value = std::floor(-0.8 * std::log(random.uniform()));
    x.topRows(210).setConstant(20);
    CHECK(max_difference(robust_mean(x, 0.42).mean, x.bottomRows(290).colwise().mean()) < 0.2);
  }
}

TEST_CASE("Clean rows of many kinds lose nothing beside their plain mean", "[.large]") {
  Random random(23);
  const std::array<std::function<double(Index)>, 5> kinds{
      [&](Index) { return std::exp(random.normal_matrix(1, 1)(0, 0)) - std::exp(0.5); },
      [&](Index) { return -std::log(random.uniform()) - 1; },
      [&](Index) { return random.normal_matrix(1, 1)(0, 0) * std::sqrt(3) / random.normal_matrix(1, 3).norm(); },
      [&](Index) { return random.uniform() < 0.2 ? 0.8 : -0.2; },
      [&](Index row) { return random.normal_matrix(1, 1)(0, 0) + 8 * static_cast<double>(row % 3 - 1); }};
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    for (const Index d : {1, 3, 20}) {
      double robust = 0;
      double plain = 0;
      for (int draw = 0; draw < 40; ++draw) {
        const Matrix<double> x = Matrix<double>::NullaryExpr(900, d, [&](Index i, Index) { return kinds[kind](i); });
        robust += robust_mean(x, 0.1).mean.squaredNorm();
        plain += x.colwise().mean().squaredNorm();
      }
      CAPTURE(kind, d);
      CHECK(std::sqrt(robust / plain) < 1.1);
    }
  }
}

TEST_CASE("Few Gaussian rows pass the cutoff, and a row that breaks a correlation does, whatever epsilon is") {
  Matrix<double> x = Random(1).normal_matrix(600, 4);
  x.col(1) = x.col(0) + 0.1 * x.col(1);
  x.row(0) << 1.5, -1.5, 0, 0;
  for (const double epsilon : {0.0, 0.01, 0.3}) {
    const RobustMean<double> fit = robust_mean(x, epsilon);
    CHECK(fit.scores[0] > fit.report.cutoff);
    CHECK((fit.scores.array() > fit.report.cutoff).count() <= 6);
  }
  const RobustCovariance<double> fit = robust_covariance(x, 0.1);
  CHECK(fit.scores[0] > fit.report.cutoff);
  CHECK((fit.scores.array() > fit.report.cutoff).count() <= 6);
}

#ifdef LATENT_TEST_ZLIB
TEST_CASE("Scores rank ADBench's outliers with a mean ROC AUC of 0.93", "[.data]") {
  double sum = 0;
  for (const std::string name :
       {"Ionosphere", "PageBlocks", "WDBC", "breastw", "cardio", "satimage-2", "thyroid", "vowels"}) {
    std::stringstream file = gunzipped(data_file("outliers/adbench/" + name + ".npy.gz"));
    const RobustMean<double> fit = robust_mean(read_npy<double>(file), 0.1);
    const Matrix<double> labels = read_npy<double>(data_file("outliers/adbench/" + name + "_y.npy"));
    double outliers_above = 0;
    double pairs = 0;
    for (const Index i : top_indices(fit.scores, fit.scores.size()))
      labels.data()[i] > 0 ? ++outliers_above : pairs += outliers_above;
    sum += pairs / (outliers_above * (static_cast<double>(labels.size()) - outliers_above));
    CHECK(fit.report.status == Status::converged);
  }
  CHECK(sum / 8 >= 0.93);
}
#endif

}  // namespace
}  // namespace latent

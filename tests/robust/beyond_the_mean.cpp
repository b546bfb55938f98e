#include <latent/core/detail/pick_rows.hpp>
#include <latent/io/csv.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/robust.hpp>
#include <latent/robust/detail/ellipsoid.hpp>
#include <latent/synthetic/planted_outliers.hpp>
#include <latent/tensor/detail/split_columns.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

double covariance_error_ratio(const PlantedOutliers& planted) {
  const Matrix<double> truth = Matrix<double>::Identity(planted.data.cols(), planted.data.cols());
  const Matrix<double> clean = detail::Ellipsoid::of(Workers(), planted.data.topRows(planted.clean_rows)).covariance;
  const RobustCovariance<double> fit = robust_covariance(planted.data, 0.1);
  CHECK(fit.report.status == Status::converged);
  return (fit.covariance - truth).norm() / (clean - truth).norm();
}

TEST_CASE("The covariance is as good as the clean rows' own", "[.large]") {
  for (int seed = 0; seed < 5; ++seed) {
    for (const Index n : {2000, 10000})
      CHECK(covariance_error_ratio(planted_outliers({.rows = n, .dimension = 20, .seed = seed})) < 1.15);
    CHECK(covariance_error_ratio(planted_outliers({.dimension = 20, .share = 0, .seed = seed})) < 1.01);
    // These move no mean and stand apart along no direction, so only the fourth moments show them.
    PlantedOutliers wide = planted_outliers({.rows = 20000, .dimension = 40, .share = 0, .seed = seed});
    wide.clean_rows = 18000;
    wide.data.bottomRightCorner(2000, 20) *= 1.4;
    wide.data.bottomLeftCorner(2000, 20) *= 0.2;
    CHECK(covariance_error_ratio(wide) < 1.4);
  }
}

TEST_CASE("The classic small sets' outliers score highest", "[.data]") {
  for (const char* name : {"outliers/hbk.csv", "outliers/starsCYG.csv"}) {
    const Matrix<double> table = read_csv<double>(data_file(name));
    const Vector<double> labels = table.col(table.cols() - 1);
    const Vector<double> scores = robust_covariance(Matrix<double>(table.leftCols(table.cols() - 1)), 0.25).scores;
    for (const Index i : top_indices(scores, std::lround(labels.sum()))) CHECK(labels[i] == 1);
  }
}

TEST_CASE("Concentration finds rows that only break a correlation") {
  Matrix<double> x = Random(1).normal_matrix(30, 2);
  x.col(1) = x.col(0) + 0.01 * x.col(1);
  x.col(1).tail(5).array() += 0.5;
  const RobustCovariance<double> fit = robust_covariance(x, 0.2);
  CHECK(fit.weights.tail(5).sum() == 0);
  CHECK(fit.weights.sum() >= 24);
  CHECK(max_difference(robust_covariance(x, 0).covariance, detail::Ellipsoid::of(Workers(), x).covariance) < 1e-12);
  CHECK_REJECTS("more rows than columns", robust_covariance(Matrix<double>(x.transpose()), 0.1));
}

TEST_CASE("Robust moments are the clean rows' own") {
  const auto [x, clean] = planted_outliers({.rows = 200, .dimension = 3, .attack = Attack::far, .share = 0.05});
  const RobustMoments moments = robust_moments(x, 0.1);
  CHECK(moments.kept == detail::all_indices(clean));
  const Eigen::ArrayXXd z = x.topRows(clean).rowwise() - moments.mean;
  CHECK(std::abs(moments.third(0, 2, 1) - (z.col(0) * z.col(1) * z.col(2)).mean()) < 1e-12);
  CHECK(std::abs(moments.fourth(0, 1, 2, 2) - (z.col(0) * z.col(1) * z.col(2).square()).mean()) < 1e-12);
}

TEST_CASE("A bound on the kurtosis drops outliers that are less than gross", "[.large]") {
  Matrix<double> x = Random(1).normal_matrix(10000, 5);
  x.col(0).tail(100).setConstant(7);
  CHECK(robust_moments(x, 0.1).fourth(0, 0, 0, 0) > 20);
  const RobustMoments bounded = robust_moments(x, 0.1, {.max_kurtosis = 4});
  CHECK(bounded.fourth(0, 0, 0, 0) <= 4 * std::pow(bounded.covariance(0, 0), 2));
  CHECK(bounded.weights.head(9900).minCoeff() == 1);
}

TEST_CASE("Regression withstands bad targets and bad inputs", "[.large]") {
  constexpr Index n = 5000;
  constexpr Index clean = 4500;
  for (int attack = 0; attack < 5; ++attack) {
    INFO(attack);
    Random random(attack);
    Matrix<double> x = random.normal_matrix(n, 20);
    const Vector<double> truth = random.normal_matrix(20, 1);
    Vector<double> y = (detail::multiply(x, Matrix<double>(truth)) + random.normal_matrix(n, 1)).array() + 3;
    if (attack == 1) y.tail(n - clean).setConstant(1e30);
    if (attack == 2) y.tail(n - clean) *= -1;
    if (attack == 3) x.col(0).tail(n - clean).array() += 10;
    for (Index i = clean; i < n && attack == 4; ++i) {
      x.row(i) = 2 * RowVector<double>::Unit(20, 0);
      y[i] = 2 * truth[0] + 8;
    }
    const RobustRegression<double> fit = robust_regression(x, y, 0.1);
    CHECK(fit.report.status == Status::converged);
    CHECK((fit.coefficients - truth).norm() < 0.13);  // twice the clean rows' error
    CHECK(std::abs(fit.intercept - 3) < 0.1);
    CHECK(
        (attack == 0 ? fit.weights.minCoeff() == 1 : (robust_regression(x, y, 0).coefficients - truth).norm() > 0.25));
  }
}

TEST_CASE("An exact line is found exactly") {
  const Vector<double> x = Vector<double>::LinSpaced(40, 0, 1e-6);
  Vector<double> y = 1e9 * x.array() - 5;
  y[7] = y[30] = -4000;
  const RobustRegression<double> fit = robust_regression(x, y, 0.1);
  CHECK(std::abs(fit.coefficients[0] / 1e9 - 1) < 1e-12);
  CHECK(std::abs(fit.intercept + 5) < 1e-9);
  CHECK(fit.report.status == Status::converged);
  CHECK_REJECTS("must be a vector of 40", robust_regression(x, Vector<double>(y.head(39)), 0.1));
}

TEST_CASE("Regression keeps a rare treatment, and drops one typo among a dozen rows") {
  Vector<double> treated = Vector<double>::Zero(300);
  treated.head(15).setOnes();
  CHECK(std::abs(robust_regression(treated, Vector<double>(5 * treated + 0.1 * Random(1).normal_matrix(300, 1)), 0.1)
                     .coefficients[0] -
                 5) < 0.1);
  for (int seed = 0; seed < 10; ++seed) {
    const Matrix<double> x = Random(seed).normal_matrix(12, 3);
    Vector<double> y = x.col(0) + 0.1 * x.col(2);
    y[seed] += 1000;
    CHECK(robust_regression(Matrix<double>(x.leftCols(2)), y, 0.1).weights[seed] == 0);
  }
}

}  // namespace
}  // namespace latent

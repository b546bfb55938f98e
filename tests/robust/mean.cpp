#include <latent/core/detail/pick_rows.hpp>
#include <latent/io/csv.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/robust.hpp>
#include <latent/synthetic/planted_outliers.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

constexpr std::array listed_attacks{Attack::far, Attack::shell, Attack::scattered, Attack::coordinate, Attack::point};

RowVector<double> mean_of(const Matrix<double>& x) { return x.colwise().mean(); }

/// The error over that of the clean rows' own mean. The report's bound must hold too.
double error_ratio(const PlantedOutliers& planted, const RobustMeanOptions& options = {}) {
  const RobustMean<double> fit = robust_mean(planted.data, 0.1, options);
  const RowVector<double> clean = mean_of(planted.data.topRows(planted.clean_rows));
  CHECK(fit.report.status == Status::converged);
  CHECK((fit.mean - clean).norm() < fit.report.error_bound);
  return fit.mean.norm() / clean.norm();
}

RowVector<double> falling_scales(Index d) { return Eigen::ArrayXd::LinSpaced(d, 1, static_cast<double>(d)).rsqrt(); }

TEST_CASE("Planted attacks are undone at any dimension, and in any units of the columns", "[.large]") {
  for (const Index d : {100, 400, 1000}) {
    for (const Attack attack : listed_attacks) {
      INFO("d = " << d << ", attack " << static_cast<int>(attack));
      const double allowed = attack == Attack::coordinate || attack == Attack::point ? 1.7 : 1.15;
      PlantedOutliers planted = planted_outliers({.rows = 100 * d, .dimension = d, .attack = attack, .seed = d});
      CHECK(error_ratio(planted) < allowed);
      if (d < 1000) CHECK(error_ratio(planted, {.covariance = Matrix<double>::Ones(1, 1)}) < allowed);
      planted.data *= falling_scales(d).asDiagonal();
      CHECK(error_ratio(planted) < allowed);
    }
  }
}

TEST_CASE("Skewed inliers do not hide an attack, and clean data comes to no harm", "[.large]") {
  for (int seed = 0; seed < 5; ++seed) {
    for (const Attack attack : {Attack::far, Attack::shell}) {
      CHECK(error_ratio(planted_outliers({.inliers = Inliers::lognormal, .attack = attack, .seed = seed})) < 1.15);
    }
    for (const Inliers inliers : {Inliers::gaussian, Inliers::student_t3, Inliers::lognormal}) {
      CHECK(error_ratio(planted_outliers({.inliers = inliers, .share = 0, .seed = seed})) < 1.1);
    }
    PlantedOutliers two = planted_outliers({.share = 0, .seed = seed});
    Random random(seed);
    for (Index i = 0; i < two.data.rows(); ++i) two.data(i, 0) += (2 + 4 * seed) * random.sign();
    CHECK(error_ratio(two) < 1.1);
  }
}

TEST_CASE("A known or bounded covariance exposes outliers that overlap the inliers", "[.large]") {
  PlantedOutliers planted = planted_outliers({.attack = Attack::shifted});
  CHECK(error_ratio(planted, {.covariance = Matrix<double>::Identity(100, 100)}) < 1.7);
  const Matrix<double> mixing = Random(1).normal_matrix(100, 100);
  planted.data = detail::multiply(planted.data, mixing);
  CHECK(error_ratio(planted, {.covariance = detail::multiply(mixing.transpose(), mixing)}) < 1.7);
  const PlantedOutliers heavy = planted_outliers({.inliers = Inliers::student_t3, .attack = Attack::shell});
  CHECK(error_ratio(heavy, {.covariance = Matrix<double>::Ones(1, 100), .bounded = true}) < 1.15);
  CHECK(robust_mean(heavy.data, 0.1, {.covariance = Matrix<double>{{0.2}}}).report.status ==
        Status::assumption_violated);
  CHECK(robust_mean(heavy.data, 0.04).report.status == Status::assumption_violated);
}

TEST_CASE("One far cluster is flagged, and twenty equal ones are not", "[.large]") {
  constexpr Index d = 768;
  constexpr Index n = 8000;
  for (const double radius : {1.0, 3.0, 10.0}) {
    Random random(std::lround(radius));
    const Matrix<double> centres = radius * random.normal_matrix(21, d).rowwise().normalized();
    Matrix<double> x = random.normal_matrix(n, d) * falling_scales(d).asDiagonal();
    for (Index i = 0; i < n; ++i) x.row(i) += (i < 400 ? 3 : 1) * centres.row(i < 400 ? 20 : i % 20);
    const Vector<double> weights = robust_mean(x, 0.1).weights;
    CHECK(weights.head(400).mean() < 0.1);
    CHECK(weights.tail(n - 400).mean() > 0.98);
  }
}

TEST_CASE("There may be more columns than rows", "[.large]") {
  const PlantedOutliers planted = planted_outliers({.rows = 300, .dimension = 3000});
  CHECK(error_ratio(planted) < 1.01);
  CHECK(error_ratio(planted, {.covariance = Matrix<double>::Ones(1, 1)}) < 1.05);
}

TEST_CASE("Real embeddings and molecules are mended, or at least not harmed", "[.data]") {
  const auto read = [](const std::string& name) { return read_csv<double>(data_file("outliers/" + name + ".csv")); };
  const auto over_plain_error = [](const Matrix<double>& clean, const Matrix<double>& bad) {
    Matrix<double> x(clean.rows() + bad.rows(), clean.cols());
    x << clean, bad;
    return (robust_mean(x, 0.1).mean - mean_of(clean)).norm() / (mean_of(x) - mean_of(clean)).norm();
  };
  CHECK(over_plain_error(read("glove300_pleasant"), read("glove300_unpleasant").topRows(11)) <= 1.1);
  CHECK(over_plain_error(read("minilm384_land"), read("minilm384_study").topRows(44)) <= 0.4);
  const Matrix<double> musk = read("musk");
  std::array<std::vector<Index>, 2> classes;
  for (Index i = 0; i < musk.rows(); ++i) classes.at(std::lround(musk(i, musk.cols() - 1))).push_back(i);
  const Matrix<double> shapes = musk.leftCols(musk.cols() - 1);
  CHECK(over_plain_error(detail::pick_rows(shapes, classes[0]), detail::pick_rows(shapes, classes[1])) <= 0.4);
}

TEST_CASE("Scores rank the outliers first, old or new, in any units and on any threads") {
  const auto [x, clean] = planted_outliers({.rows = 300, .dimension = 8, .attack = Attack::far});
  const RobustMean<double> fit = robust_mean(x, 0.1, {.run = {.threads = 1}});
  CHECK(fit.scores.head(clean).maxCoeff() < 5);
  CHECK(fit.scores.tail(30).minCoeff() > 20);
  CHECK(max_difference(outlier_scores(fit, x), fit.scores) < 1e-9);
  CHECK(max_difference(robust_mean(x, 0.1, {.run = {.threads = 3}}).mean, fit.mean) == 0);
  for (const double unit : {1e-200, 1e200}) {
    const RobustMean<double> moved = robust_mean(Matrix<double>(unit * (x.array() + 1e6)), 0.1);
    CHECK(max_difference((moved.mean / unit).array() - 1e6, fit.mean) < 1e-8);
    CHECK(max_difference(moved.weights, fit.weights) == 0);
  }
}

TEST_CASE("Degenerate data gives the right mean") {
  const auto check_mean = [](const auto& x, Index clean, double epsilon = 0.1) {
    const RowVector<double> truth = mean_of(x.topRows(clean).template cast<double>());
    const auto fit = robust_mean(x, epsilon);
    CHECK(max_difference(fit.mean, truth) <= 1e-6 * truth.norm());
    CHECK((fit.scores.allFinite() && std::isfinite(fit.report.error_bound)));
  };
  Matrix<double> x = planted_outliers({.rows = 100, .dimension = 4, .attack = Attack::far}).data;
  check_mean(x, 100, 0);
  check_mean(x.topRows(1), 1);
  x.col(3) = x.col(0) - x.col(1);
  check_mean(x, 90);
  x.col(2).setConstant(0.1);
  check_mean(x, 90);
  Matrix<float> in_float = x.cast<float>();
  in_float.bottomRows(10).setConstant(1e30F);
  check_mean(in_float, 90);
  x.bottomRows(10).setConstant(-1e308);
  check_mean(x, 90);
  x.setConstant(0.3);
  check_mean(x, 100);
  x.bottomRows(7).setConstant(0.4);
  check_mean(x, 93);
}

TEST_CASE("robust_mean refuses bad input") {
  Matrix<double> x = Random(1).normal_matrix(400, 3);
  CHECK_REJECTS("must not be empty", robust_mean(Matrix<double>(0, 3), 0.1));
  for (const double epsilon : {0.5, -0.1, not_a_number}) CHECK_REJECTS("epsilon is", robust_mean(x, epsilon));
  CHECK_REJECTS("covariance is 2 x 2", robust_mean(x, 0.1, {.covariance = Matrix<double>::Identity(2, 2)}));
  CHECK_REJECTS("positive semidefinite",
                robust_mean(x, 0.1, {.covariance = Matrix<double>{{1, 2, 0}, {2, 1, 0}, {0, 0, 1}}}));
  CHECK_REJECTS("no covariance", robust_mean(x, 0.1, {.bounded = true}));
  CHECK(robust_mean(x, 0.1, {.run = {.progress = [](const Progress&) { return false; }}}).report.status ==
        Status::cancelled);
  x(333, 2) = not_a_number;
  CHECK_REJECTS("X(333, 2) is nan", robust_mean(x, 0.1));
}

TEST_CASE("The geometric median is Fermat's point, or a row that most rows repeat") {
  const Matrix<double> triangle{{-1, 0}, {1, 0}, {0, 5}};
  CHECK(max_difference(geometric_median(triangle).mean, RowVector<double>{{0, 1 / std::sqrt(3.0)}}) < 1e-6);
  CHECK(max_difference(geometric_median(Matrix<double>{{1, 2}, {1, 2}, {1e300, 7}}).mean, RowVector<double>{{1, 2}}) ==
        0);
}

TEST_CASE("The baselines' errors grow as their theories say", "[.large]") {
  const Matrix<double> x = planted_outliers().data;
  CHECK(std::abs(geometric_median(x).mean.norm() - 1.06) < 0.1);  // about epsilon sqrt(d)
  CHECK(lai_rao_vempala_mean(x, 0.1).mean.norm() < 0.25);
}

TEST_CASE("The mean under certified fourth moments drops what raises the kurtosis", "[.large]") {
  for (const Attack attack : {Attack::far, Attack::scattered}) {
    auto [x, clean] = planted_outliers({.rows = 5000, .dimension = 10, .attack = attack});
    x = detail::multiply(x, Random(1).normal_matrix(10, 10));
    const SosMean<double> fit = sos_mean(x, 0.1);
    const RowVector<double> truth = mean_of(x.topRows(clean));
    CHECK(fit.report.status == Status::converged);
    CHECK((fit.mean - truth).norm() < std::min(fit.report.error_bound, 0.1 * (mean_of(x) - truth).norm()));
    CHECK(sos_mean(Matrix<double>(x.topRows(clean)), 0.1).weights.minCoeff() == 1);
  }
  CHECK(sos_mean(Random(1).normal_matrix(500, 3), 0.1, {.max_kurtosis = 1.2}).report.status ==
        Status::assumption_violated);
  CHECK_REJECTS("the limit of sums of squares", sos_mean(Matrix<double>(Matrix<double>::Ones(100, 25)), 0.1));
}

TEST_CASE("Typos in a column of small units are found") {
  Matrix<double> x = Random(1).normal_matrix(200, 3) * Vector<double>{{1e9, 1e4, 0.1}}.asDiagonal();
  x.col(2).array() += 1.7;
  x.col(2).tail(8) *= 100;
  for (const Vector<double>& weights :
       {robust_mean(x, 0.1).weights, robust_moments(x, 0.1).weights, sos_mean(x, 0.1).weights}) {
    CHECK(weights.tail(8).sum() == 0);
    CHECK(weights.sum() > 180);
  }
}

TEST_CASE("Counts, rounded values and rare flags come to no harm", "[.large]") {
  for (int seed = 0; seed < 5; ++seed) {
    Random random(seed);
    const auto counts = [&](Index n, Index d, double rate) {
      return Matrix<double>(Matrix<double>::NullaryExpr(n, d, [&] {
        double count = 0;
        for (double time = -std::log(random.uniform()); time < rate; time -= std::log(random.uniform())) ++count;
        return count;
      }));
    };
    Matrix<double> flagged = random.normal_matrix(2000, 4);
    flagged.col(3) = counts(2000, 1, 0.08).cwiseMin(1);
    const Matrix<double> rounded = (2 * random.normal_matrix(5000, 1)).array().round();
    int kind = 0;
    for (const Matrix<double>& x :
         {counts(1000, 1, 1), counts(1000, 1, 0.5), counts(5000, 3, 1), counts(5000, 30, 2), rounded, flagged}) {
      INFO("seed " << seed << ", kind " << kind++);
      CHECK(robust_mean(x, 0.1).report.residual < 0.01);
    }
    CHECK(robust_moments(flagged, 0.1).report.residual == 0);
    CHECK(robust_mean(Matrix<double>(flagged.col(3)), 0.1).report.status == Status::assumption_violated);
    CHECK(robust_mean(Matrix<double>(flagged.col(3)), 0.1, {.covariance = Matrix<double>{{0.25}}, .bounded = true})
              .report.residual == 0);
  }
}

}  // namespace
}  // namespace latent

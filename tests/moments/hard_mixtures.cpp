#include <latent/io/csv.hpp>
#include <latent/moments.hpp>

#include "moments/problems.hpp"
#include "support/testing.hpp"

namespace latent {
namespace {

struct Clusters {
  Matrix<double> rows = {};
  std::vector<Index> labels = {};
};

/// Of unit variance.
Clusters clusters_at(const Matrix<double>& means, const std::vector<Index>& sizes, Random& random) {
  Clusters drawn;
  for (Index j = 0; j < means.rows(); ++j) drawn.labels.insert(drawn.labels.end(), sizes[j], j);
  drawn.rows =
      means(drawn.labels, Eigen::seqN(0, means.cols())) + random.normal_matrix(std::ssize(drawn.labels), means.cols());
  return drawn;
}

/// Equal clusters, each 8 deviations from every other.
Clusters simplex(Index n, Index d, Index k, Random& random) {
  const Matrix<double> means = std::sqrt(32) * orthonormalize(Workers(), random.normal_matrix(d, k)).transpose();
  return clusters_at(means, std::vector<Index>(k, n / k), random);
}

/// The draws, of 20, in which the fit converges and finds every cluster, the smallest too.
int successes(const std::function<Clusters(Random&)>& draw) {
  int count = 0;
  for (int seed = 100; seed < 120; ++seed) {
    Random random(seed);
    const auto [x, labels] = draw(random);
    const Index k = labels.back() + 1;
    const auto model = fit_gaussian_mixture(x, k);
    Matrix<double> table = Matrix<double>::Zero(k, k);
    for (Index i = 0; const Index found : likeliest(responsibilities(model, x))) ++table(labels[i++], found);
    const auto miss = [&](Index i, Index j) { return 1 - 2 * table(i, j) / (table.row(i).sum() + table.col(j).sum()); };
    count += model.report.status == Status::converged && worst_matched(k, miss) < 0.15 ? 1 : 0;
  }
  return count;
}

TEST_CASE("Small clusters are found beside large ones, on a line and on a grid", "[.large]") {
  CHECK(successes([](Random& random) {
          return clusters_at(Matrix<double>{{0}, {9}, {14}, {23}}, {1700, 120, 33, 490}, random);
        }) >= 19);
  CHECK(successes([](Random& random) {
          Matrix<double> means(25, 2);
          std::vector<Index> sizes;
          for (Index j = 0; j < 25; ++j) {
            means.row(j) = 6 * RowVector<Index>{{j / 5, j % 5}}.cast<double>();
            sizes.push_back(std::lround(1000 * std::pow(0.03, static_cast<double>(j) / 24)));
            std::swap(sizes[j], sizes[random.below(j + 1)]);
          }
          return clusters_at(means, sizes, random);
        }) >= 19);
}

TEST_CASE("Full covariances need few rows for their dimension", "[.large]") {
  CHECK(successes([](Random& random) { return simplex(100, 20, 2, random); }) >= 19);
  CHECK(successes([](Random& random) { return simplex(200, 30, 3, random); }) >= 19);
}

TEST_CASE("Flags, ratings, rounding and copied rows do not capture components", "[.large]") {
  for (const Index levels : {2, 5}) {
    CHECK(successes([&](Random& random) {
            Clusters drawn = clusters_at(Matrix<double>{{0, 0, 0}, {4, 4, 0}}, {300, 200}, random);
            for (double& value : drawn.rows.col(2)) value = static_cast<double>(random.below(levels));
            return drawn;
          }) >= 19);
  }
  CHECK(successes([](Random& random) {
          Clusters drawn = simplex(600, 3, 3, random);
          drawn.rows = (drawn.rows / 2).array().round();
          return drawn;
        }) >= 19);
  CHECK(successes([](Random& random) {
          Clusters drawn = simplex(240, 10, 4, random);
          for (Index i = 0; i < 240; i += 3) drawn.rows.row(i) = drawn.rows.row(i + 1);
          return drawn;
        }) >= 19);
}

TEST_CASE("Long parallel clusters are not cut across", "[.large]") {
  CHECK(successes([](Random& random) {
          Clusters drawn = clusters_at(Matrix<double>{{0, 0}, {0, 7}, {0, 14}, {0, 21}}, {400, 300, 200, 100}, random);
          drawn.rows.col(0) *= 30;
          drawn.rows = detail::multiply(drawn.rows, orthonormalize(Workers(), random.normal_matrix(2, 2)));
          return drawn;
        }) >= 19);
}

TEST_CASE("A wrong number of components gets a finding that says which way") {
  Random random(1);
  const Matrix<double> x = simplex(300, 3, 3, random).rows;
  CHECK(fit_gaussian_mixture(x, 3).report.findings.empty());
  const Report low = fit_gaussian_mixture(x, 2).report;
  REQUIRE(low.findings.size() == 1);
  CHECK(low.status == Status::assumption_violated);
  CHECK(low.stopped == Status::converged);
  CHECK(low.findings[0].code == FindingCode::too_few_components);
  CHECK(low.findings[0].components == std::vector<Index>{0});
  CHECK(fit_gaussian_mixture(x, 4).report.has(FindingCode::too_many_components));
}

TEST_CASE("A component that collapses onto a line is flagged") {
  Random random(2);
  Matrix<double> x = simplex(200, 2, 2, random).rows;
  x.col(1).head(100) = 2 * x.col(0).head(100);
  const Report report = fit_gaussian_mixture(x, 2).report;
  CHECK(report.has(FindingCode::collapsed));
  CHECK(report.status == Status::assumption_violated);
}

TEST_CASE("The number of components and the type of covariance are chosen", "[.large]") {
  Random random(3);
  Clusters drawn = simplex(1200, 6, 6, random);
  for (const Covariance type : {Covariance::spherical, Covariance::diagonal, Covariance::full}) {
    const auto [model, fits] = compare_gaussian_mixtures(drawn.rows);
    CHECK(model.weights.size() == 6);
    CHECK(model.covariances[0].size() == (type == Covariance::full ? 36 : type == Covariance::diagonal ? 6 : 1));
    CHECK(fits.front().components == 1);
    drawn.rows.col(0) *= 3;
    if (type == Covariance::diagonal) drawn.rows.col(1) += drawn.rows.col(0);
  }
  CHECK(compare_gaussian_mixtures(drawn.rows, {.max_components = 2}).model.report.has(FindingCode::too_few_components));

  drawn = clusters_at(Matrix<double>{{0, 0, 0}, {5, 5, 0}}, {500, 500}, random);
  for (double& value : drawn.rows.col(2)) value = static_cast<double>(random.below(2));
  CHECK(compare_gaussian_mixtures(drawn.rows).model.weights.size() == 2);
}

TEST_CASE("A column of totals, a heap and copies do not mislead the choice of k", "[.large]") {
  Random random(4);
  const Matrix<double> x = simplex(600, 3, 3, random).rows;
  Matrix<double> with_totals(600, 4);
  with_totals << x, x.rowwise().sum();
  CHECK(compare_gaussian_mixtures(with_totals).model.weights.size() == 3);
  CHECK(fit_gaussian_mixture(with_totals, 3).report.findings.empty());
  for (const Index copies : {3, 10}) CHECK(compare_gaussian_mixtures(x.replicate(copies, 1)).model.weights.size() == 3);

  Matrix<double> heaped = clusters_at(Matrix<double>{{0}, {50}, {100}}, {600, 200, 200}, random).rows;
  heaped.topRows(600).setZero();
  const auto model = compare_gaussian_mixtures(heaped).model;
  CHECK(model.weights.size() == 3);
  CHECK(model.report.has(FindingCode::collapsed));
}

TEST_CASE("A small cluster gets a component, and heavy tails or a lopsided rating get none", "[.large]") {
  Random random(6);
  Matrix<double> means = Matrix<double>::Zero(2, 12);
  means(1, 0) = 8;
  const Matrix<double> turn = random.normal_matrix(12, 12);
  const Matrix<double> uneven = clusters_at(means, {3000, 30}, random).rows * turn;
  CHECK(compare_gaussian_mixtures(uneven).model.weights.size() == 2);

  Matrix<double> tailed = random.normal_matrix(3000, 3);
  for (Index i = 0; i < tailed.rows(); ++i) {
    tailed.row(i) *= std::sqrt(8) / random.normal_matrix(1, 8).norm();
    tailed(i, i % 3) += 12;
  }
  CHECK(compare_gaussian_mixtures(tailed).model.weights.size() == 3);

  Matrix<double> rated = clusters_at(Matrix<double>{{0, 0, 0}, {6, 6, 0}}, {5000, 5000}, random).rows;
  for (double& value : rated.col(2)) value = static_cast<double>(random.choose(Vector<double>{{10, 1, 1, 1, 4}}));
  CHECK(compare_gaussian_mixtures(rated).model.weights.size() == 2);

  // A rating with a gap is another matter.
  rated = clusters_at(Matrix<double>{{0, 3.5}, {0, 12}}, {300, 300}, random).rows;
  rated.col(1) = (0.7 * rated.col(1)).array().round();
  CHECK(compare_gaussian_mixtures(rated).model.weights.size() == 2);
}

TEST_CASE("With a floor, a column of few values can make the clusters") {
  Random random(5);
  const Matrix<double> means{{0, 0}, {100, 0}, {200, 0}};
  Matrix<double> x = clusters_at(means, {100, 100, 100}, random).rows;
  x.col(0) = 100 * (x.col(0) / 100).array().round();
  CHECK(mean_error(means, fit_gaussian_mixture(x, 3, {.variance_floor = 1e-6}).means) < 0.4);
}

TEST_CASE("Shares do not say how much evidence there is, so no number of components is chosen from them") {
  const Matrix<double> bins = Vector<double>::LinSpaced(20, 0, 19);
  CHECK_REJECTS("they are not counts",
                compare_gaussian_mixtures(bins, {.weights = Vector<double>::Constant(20, 0.05)}));
}

TEST_CASE("The geyser's rounded durations win no component of their own", "[.data]") {
  const Matrix<double> x = read_csv<double>(data_file("mixtures/geyser.csv"));
  for (int seed = 0; seed < 20; ++seed) {
    const auto model = compare_gaussian_mixtures(x, {.run = {.seed = seed}}).model;
    CHECK(model.weights.size() >= 2);
    CHECK(model.weights.size() <= 4);
    CHECK(model.report.status == Status::converged);
    for (Index j = 0; j < model.weights.size(); ++j) CHECK(covariance_matrix(model, j).diagonal().minCoeff() > 0.01);
  }
}

}  // namespace
}  // namespace latent

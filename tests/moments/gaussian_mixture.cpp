#include <latent/moments.hpp>

#include "moments/problems.hpp"
#include "support/testing.hpp"

namespace latent {
namespace {

bool is_sound(const GaussianMixture<double>& model, const Matrix<double>& x) {
  // Evaluating a model checks that it is finite and that its covariances are positive definite.
  return std::abs(model.weights.sum() - 1) < 1e-12 &&
         std::abs(log_likelihood(model, x) / static_cast<double>(x.rows()) - model.report.log_likelihood) < 1e-4;
}

TEST_CASE("Densities, responsibilities and BIC follow their formulas for each type of covariance") {
  const Matrix<double> x{{1, 2}};
  GaussianMixture<double> model{Vector<double>{{0.25, 0.75}},
                                Matrix<double>{{0, 0}, {1, 1}},
                                {Matrix<double>{{2, 1}, {1, 2}}, Matrix<double>::Identity(2, 2)}};
  const auto check = [&](double first_density, double parameters) {
    const double first = 0.25 * first_density / (2 * std::numbers::pi);
    const double second = 0.75 * std::exp(-0.5) / (2 * std::numbers::pi);
    CHECK(std::abs(log_likelihood(model, x) - std::log(first + second)) < 1e-12);
    CHECK(std::abs(responsibilities(model, x)(0, 0) - first / (first + second)) < 1e-12);
    CHECK(std::abs(bic(model, x, Vector<double>{{9}}) - parameters * std::log(9) + 18 * std::log(first + second)) <
          1e-10);
  };
  check(std::exp(-1) / std::sqrt(3), 11);
  model.covariances = {Matrix<double>{{1, 4}}, Matrix<double>{{1, 1}}};
  check(std::exp(-1) / 2, 9);
  model.covariances = {Matrix<double>{{5}}, Matrix<double>{{1}}};
  check(std::exp(-0.5) / 5, 7);
  CHECK(covariance_matrix(model, 0) == Matrix<double>{{5, 0}, {0, 5}});

  CHECK_REJECTS("X has 3 columns", responsibilities(model, Matrix<double>::Ones(1, 3)));
  CHECK_REJECTS("X(0, 0) is nan", log_likelihood(model, Matrix<double>{{not_a_number, 1}}));
  model.covariances[1](0, 0) = 0;
  CHECK_REJECTS("covariances[1] is not symmetric and positive definite", sample(model, 1));
}

TEST_CASE("A sample has its mixture's moments") {
  const Matrix<double> c{{2, -1}, {-1, 1}};
  const GaussianMixture<double> model{Vector<double>{{0.2, 0.8}}, Matrix<double>{{5, 0}, {0, 0}}, {c, c}};
  const auto drawn = sample(model, 10000);
  MomentAccumulator moments(2, 2);
  moments.add(drawn.rows);
  CHECK(std::abs(std::ranges::count(drawn.labels, 0) - 2000) < 160);
  CHECK(max_difference(moments.covariance(), c + Matrix<double>{{4, 0}, {0, 0}}) < 0.25);
  CHECK(sample(model, 300, {.threads = 1}).rows == drawn.rows.topRows(300));
}

TEST_CASE("Separated components are found from moments, in any units, order and precision") {
  for (const Covariance type : {Covariance::spherical, Covariance::diagonal, Covariance::full}) {
    const auto truth = separated_mixture(type, 6, 2, 1);
    const Matrix<double> x = sample(truth, 600).rows;
    const auto model = fit_gaussian_mixture(x, 2, {.covariance = type});
    CHECK(model.report.status == Status::converged);
    CHECK(model.report.start ==
          (type == Covariance::spherical ? MixtureStart::spherical_moments : MixtureStart::view_moments));
    CHECK(max_difference(model.means, truth.means) < 0.6);
    CHECK(is_sound(model, x));
    CHECK(max_difference(fit_gaussian_mixture(Eigen::MatrixXf(x.cast<float>()), 2, {.covariance = type}).means,
                         model.means) < 1e-3);
    CHECK(max_difference(1e6 * fit_gaussian_mixture(1e-6 * x, 2, {.covariance = type}).means, model.means) < 1e-3);
    const auto shifted = fit_gaussian_mixture(x.array() + 1e6, 2, {.covariance = type});
    CHECK(max_difference(shifted.covariances[1], model.covariances[1]) < 1e-3);
  }
}

TEST_CASE("A row's weight counts as that many copies of it") {
  Matrix<double> x = sample(separated_mixture(Covariance::spherical, 2, 2, 2), 90).rows;
  Matrix<double> copies(90, 2);
  copies << x.topRows(60), x.topRows(30);
  Vector<double> weights(90);
  weights << Vector<double>::Constant(30, 2), Vector<double>::Ones(30), Vector<double>::Zero(30);
  x.bottomRows(30).array() += 1000;
  x(89, 0) = 1e200;
  const auto weighted = fit_gaussian_mixture(x, 2, {.weights = weights, .tolerance = 1e-9});
  const auto copied = fit_gaussian_mixture(copies, 2, {.tolerance = 1e-9});
  CHECK(max_difference(weighted.means, copied.means) < 1e-4);
  CHECK(std::abs(weighted.report.log_likelihood - copied.report.log_likelihood) < 1e-6);
}

TEST_CASE("More components than dimensions are found, however narrow they are") {
  GaussianMixture<double> truth{
      Vector<double>::Constant(4, 0.25), Matrix<double>{{0}, {10}, {5e4}, {5e4 + 10}}, {4, Matrix<double>{{1}}}};
  const auto model = fit_gaussian_mixture(sample(truth, 400).rows, 4);
  CHECK(model.report.status == Status::converged);
  CHECK(model.report.start == MixtureStart::k_means);
  CHECK(mean_error(truth.means, model.means) < 0.4);
  for (const Matrix<double>& variance : model.covariances) CHECK(std::abs(variance(0, 0) - 1) < 0.5);
}

TEST_CASE("Constant columns, duplicate rows and a point mass give sound models") {
  const auto drawn = sample(separated_mixture(Covariance::spherical, 2, 2, 2, 8), 60);
  for (const Covariance type : {Covariance::spherical, Covariance::full}) {
    Matrix<double> x(60, 4);
    x << drawn.rows, Vector<double>::Constant(60, 0.1), drawn.rows.col(0);
    const auto model = fit_gaussian_mixture(x, 2, {.covariance = type});
    CHECK(is_sound(model, x));
    CHECK(adjusted_rand_index(drawn.labels, likeliest(responsibilities(model, x))) == 1);

    x = drawn.rows;
    x.topRows(20).setConstant(40);
    const auto spiked = fit_gaussian_mixture(x, 3, {.covariance = type});
    CHECK(is_sound(spiked, x));
    CHECK(spiked.report.message.find("sits on one point") != std::string::npos);

    for (const Matrix<double>& few :
         {Matrix<double>(Matrix<double>::Ones(6, 3)), Matrix<double>(Matrix<double>::Identity(3, 3))}) {
      const auto degenerate = fit_gaussian_mixture(few, 3, {.covariance = type});
      CHECK(is_sound(degenerate, few));
      CHECK(degenerate.report.status == Status::assumption_violated);
    }
  }
}

TEST_CASE("A mixture's fit can be warm-started and cancelled, and refuses bad input") {
  const auto truth = separated_mixture(Covariance::diagonal, 3, 2, 3);
  Matrix<double> x = sample(truth, 100).rows;
  const auto warm = polish_gaussian_mixture(x, truth);
  CHECK(warm.report.start == MixtureStart::given);
  CHECK(warm.covariances[0].rows() == 1);
  CHECK(100 * warm.report.log_likelihood > log_likelihood(truth, x) + 1);
  int reports = 0;
  fit_gaussian_mixture(x, 3, {.run = {.progress = [&](const Progress&) { return ++reports > 0; }}});
  for (const int allowed : {0, reports / 2, reports - 1}) {
    int calls = 0;
    const auto model =
        fit_gaussian_mixture(x, 3, {.run = {.progress = [&](const Progress&) { return calls++ < allowed; }}});
    CHECK(model.report.status == Status::cancelled);
    CHECK(calls == allowed + 1);
    CHECK(is_sound(model, x));
  }
  CHECK_REJECTS("k is 4, but must be between 1 and 3 (the number of rows)", fit_gaussian_mixture(x.topRows(3), 4));
  CHECK_REJECTS("weights(0, 0) is -1", fit_gaussian_mixture(x, 2, {.weights = -Vector<double>::Ones(100)}));
  CHECK_REJECTS("there are 5 weights", fit_gaussian_mixture(x, 2, {.weights = Vector<double>::Ones(5)}));
  CHECK_REJECTS("the weights sum to 0", fit_gaussian_mixture(x, 2, {.weights = Vector<double>::Zero(100)}));
  CHECK_REJECTS("must not be empty", fit_gaussian_mixture(x.topRows(0), 1));
  x(7, 2) = not_a_number;
  CHECK_REJECTS("X(7, 2) is nan", fit_gaussian_mixture(x, 2));
}

}  // namespace
}  // namespace latent

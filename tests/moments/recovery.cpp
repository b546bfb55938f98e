#include <latent/moments.hpp>
#include <latent/synthetic/planted_sources.hpp>

#include "moments/problems.hpp"
#include "support/testing.hpp"

namespace latent {
namespace {

double median_over_seeds(int seeds, const std::function<double(std::int64_t)>& error) {
  std::vector<double> errors(seeds);
  for (std::int64_t seed = 0; seed < seeds; ++seed) errors[seed] = error(seed);
  std::ranges::sort(errors);
  return errors[seeds / 2];
}

TEST_CASE("Uneven mixtures end where EM from the truth does, on at least 19 of 20 seeds", "[.large]") {
  for (const auto& [type, d, k, n] :
       {std::tuple{Covariance::spherical, 50, 20, 20000}, {Covariance::diagonal, 60, 10, 30000}}) {
    int successes = 0;
    for (std::int64_t seed = 100; seed < 120; ++seed) {
      const auto truth = separated_mixture(type, d, k, seed);
      const Matrix<double> x = sample(truth, n, {.seed = seed}).rows;
      const double best = mean_error(truth.means, polish_gaussian_mixture(x, truth).means);
      successes += static_cast<int>(mean_error(truth.means, fit_gaussian_mixture(x, k, {.covariance = type}).means) <=
                                    1.5 * best);
    }
    CHECK(successes >= 19);
  }
}

TEST_CASE("Gaussians with one mean are told apart", "[.large]") {
  for (std::int64_t seed = 0; seed < 3; ++seed) {
    const auto truth = concentric_mixture(10, 3, seed);
    CHECK(covariance_error(truth, fit_gaussian_mixture(sample(truth, 100000).rows, 3)) <= 0.05);
  }
}

TEST_CASE("Many components in few dimensions, and few in very many, are found", "[.large]") {
  for (const auto& [d, k, radius] : {std::tuple{2, 12, 40.0}, {1000, 5, 12.0}}) {
    const auto truth = separated_mixture(Covariance::spherical, d, k, 1, radius);
    const Matrix<double> x = sample(truth, 4000).rows;
    CHECK(fit_gaussian_mixture(x, k, {.covariance = Covariance::spherical}).report.log_likelihood >=
          polish_gaussian_mixture(x, truth).report.log_likelihood - 1e-4);
  }
}

TEST_CASE("A few far rows get a component of their own, and leave the others alone", "[.large]") {
  const GaussianMixture<double> truth{
      Vector<double>::Ones(3), Matrix<double>{{0, 0}, {10, 0}, {0, 10}}, {3, Matrix<double>{{1}}}};
  for (const auto& [count, shift] : {std::pair{30, 40.0}, {3000, -99999.0}}) {
    Matrix<double> x = sample(truth, 100000).rows;
    x.topRows(count) = Random(1).normal_matrix(count, 2).array() + shift;
    const auto model = fit_gaussian_mixture(x, 4);
    CHECK(model.report.status == Status::converged);
    CHECK(std::abs(model.weights[3] * 100000 - count) < 1);
    CHECK(max_difference(model.covariances[0], Matrix<double>::Identity(2, 2)) < 0.05);
  }
}

TEST_CASE("States that last for hundreds of steps are found", "[.large]") {
  for (std::int64_t seed = 0; seed < 8; ++seed) {
    Hmm truth = planted_hmm(4, 6, seed);
    truth.transitions = 0.998 * Matrix<double>::Identity(4, 4).array() + 0.0005;
    truth.emissions = 0.6 * truth.emissions.array() + 0.4 / 6;
    const std::vector<Index> symbols = sample(truth, 30000).symbols;
    CHECK(30000 * fit_hmm(symbols, 4).report.log_likelihood > log_likelihood(truth, symbols));
  }
}

TEST_CASE("HMMs are recovered on at least 18 of 20 seeds, and with more states than symbols", "[.large]") {
  int successes = 0;
  for (std::int64_t seed = 100; seed < 120; ++seed) {
    const Hmm truth = planted_hmm(8, 30, seed);
    const auto [emissions, transitions] =
        hmm_errors(truth, fit_hmm(sample(truth, 100000).symbols, 8, {.alphabet = 30}));
    successes += static_cast<int>(std::max(emissions, transitions) < 0.06);
  }
  CHECK(successes >= 18);
  CHECK(median_over_seeds(3, [](std::int64_t seed) {
          const Hmm truth = planted_hmm(6, 4, seed);
          const Hmm model = fit_hmm(sample(truth, 1000000).symbols, 6);
          CHECK(model.report.window == 5);
          return hmm_errors(truth, model).first;
        }) <= 0.02);
}

double ica_error(PlantedSourcesOptions problem, const IcaOptions& options = {}) {
  return median_over_seeds(5, [&](std::int64_t seed) {
    problem.seed = seed;
    const auto planted = planted_sources(problem);
    return direction_error(planted.components, fit_ica(planted.data, planted.components.rows(), options).components);
  });
}

TEST_CASE("Noise biases FastICA but not the default, which also finds more sources than channels", "[.large]") {
  const auto noisy = [](Index rows) {
    return PlantedSourcesOptions{
        .rows = rows, .dimension = 10, .laplace_sources = 5, .uniform_sources = 5, .noise = 0.6};
  };
  CHECK(ica_error(noisy(100000), {.noise = Noise::none}) > 0.2);
  CHECK(ica_error(noisy(100000)) <= 0.05);
  CHECK(ica_error(noisy(1000000)) <= 0.02);
  CHECK(ica_error({.rows = 1000000, .dimension = 10, .laplace_sources = 20, .uniform_sources = 0, .noise = 0.3}) <=
        0.06);
  // Here the cumulant is never formed.
  CHECK(ica_error({.rows = 100000, .dimension = 26, .laplace_sources = 2, .uniform_sources = 2, .noise = 0.6}) <= 0.05);
}

/// Sixteen times the rows should leave a quarter of the error.
void check_root_n_rate(const std::string& name, Index rows, const std::function<double(Index, std::int64_t)>& error) {
  std::array<double, 3> errors{};
  for (Index step = 0; step < 3; ++step)
    errors[step] = median_over_seeds(5, [&](std::int64_t seed) { return error(rows << (2 * step), seed); });
  CAPTURE(name, errors);
  CHECK(errors[1] < 0.8 * errors[0]);
  CHECK(errors[2] < 0.8 * errors[1]);
  CHECK(errors[2] < errors[0] / 2.7);
}

TEST_CASE("Without the polish, errors fall as one over the root of the rows", "[.large]") {
  for (const Covariance type : {Covariance::spherical, Covariance::diagonal}) {
    check_root_n_rate("means", 10000, [&](Index n, std::int64_t seed) {
      auto truth = separated_mixture(type, 30, 4, seed, 4);
      truth.covariances[0] *= 2;
      const auto model =
          fit_gaussian_mixture(sample(truth, n, {.seed = seed}).rows, 4, {.covariance = type, .polish = false});
      return mean_error(truth.means, model.means) + covariance_error(truth, model);
    });
  }
  check_root_n_rate("equal means", 30000, [](Index n, std::int64_t seed) {
    const auto truth = concentric_mixture(10, 3, seed);
    return covariance_error(truth, fit_gaussian_mixture(sample(truth, n, {.seed = seed}).rows, 3, {.polish = false}));
  });
  check_root_n_rate("two Gaussians", 30000, [](Index n, std::int64_t seed) {
    auto truth = concentric_mixture(3, 2, seed);
    truth.means(0, 0) = 2;
    const auto model = fit_two_gaussians(sample(truth, n, {.seed = seed}).rows, {.polish = false});
    CHECK(model.report.start == MixtureStart::projections);
    return mean_error(truth.means, model.means) + covariance_error(truth, model);
  });
  check_root_n_rate("views", 20000, [](Index n, std::int64_t seed) {
    const auto truth = separated_mixture(Covariance::diagonal, 18, 5, seed, 6);
    return mean_error(truth.means,
                      fit_multiview_mixture(sample(truth, n, {.seed = seed}).rows, std::vector<Index>(6, 3), 5).means);
  });
  check_root_n_rate("HMM", 30000, [](Index n, std::int64_t seed) {
    const Hmm truth = planted_hmm(4, 20, seed);
    const auto [emissions, transitions] =
        hmm_errors(truth, fit_hmm(sample(truth, n, {.seed = seed}).symbols, 4, {.alphabet = 20, .polish = false}));
    return emissions + transitions;
  });
  check_root_n_rate("ICA", 20000, [](Index n, std::int64_t seed) {
    const auto planted = planted_sources(
        {.rows = n, .dimension = 6, .laplace_sources = 3, .uniform_sources = 3, .noise = 0.5, .seed = seed});
    return direction_error(planted.components, fit_ica(planted.data, 6, {.polish = false}).components);
  });
}

TEST_CASE("Moment fits give the same bits at any thread count", "[.large]") {
  const Matrix<double> x = sample(separated_mixture(Covariance::diagonal, 3, 5, 0), 40000).rows;
  const Matrix<double> mixed = planted_sources({.rows = 40000}).data;
  std::vector<std::vector<Index>> sequences(30);
  for (int i = 0; i < 30; ++i) sequences[i] = sample(planted_hmm(3, 5, 0), 500, {.seed = i}).symbols;
  const Run one{.threads = 1};
  const Run three{.threads = 3};
  CHECK(fit_gaussian_mixture(x, 5, {.run = one}).covariances ==
        fit_gaussian_mixture(rows_of(x), 5, {.run = three}).covariances);
  CHECK(fit_ica(mixed, 4, {.run = one}).unmixing == fit_ica(mixed, 4, {.run = three}).unmixing);
  CHECK(fit_hmm(sequences, 3, {.run = one}).emissions == fit_hmm(sequences, 3, {.run = three}).emissions);
}

}  // namespace
}  // namespace latent

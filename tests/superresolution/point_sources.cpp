#include <latent/superresolution.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

/// Random sources, of which the first two are 0.05 apart. Weights are from 1 to 2 times `weight`.
PointSources planted_points(Index d, Index k, double weight, std::int64_t seed) {
  Random random(seed, 7);
  PointSources truth{Matrix<double>(k, d), Vector<std::complex<double>>(k)};
  std::generate_n(truth.locations.data(), k * d, [&] { return 0.9 * (random.uniform() - 0.5); });
  std::generate_n(truth.weights.data(), k, [&] { return weight * (1 + random.uniform()); });
  truth.locations.row(1) = truth.locations.row(0) + 0.05 * random.normal_matrix(1, d).normalized();
  return truth;
}

FourierMeasurement with_noise(const PointSources& truth, double noise, std::int64_t seed = 0) {
  return [=](const Matrix<double>& frequencies) {
    Random random(seed, 8);
    Vector<std::complex<double>> values = fourier_transform(truth, frequencies);
    for (auto& value : values) value += noise * std::sqrt(0.5) * std::complex{random.normal(), random.normal()};
    return values;
  };
}

double worst_miss(const PointSources& truth, const PointSources& found) {
  double worst = 0;
  for (const auto& location : truth.locations.rowwise())
    worst = std::max(worst, (found.locations.rowwise() - location).rowwise().norm().minCoeff());
  return worst;
}

TEST_CASE("The transform of one source is its plane wave") {
  const PointSources one{Matrix<double>{{0.25, 0.5}}, Vector<std::complex<double>>::Constant(1, 2)};
  CHECK(std::abs(fourier_transform(one, Matrix<double>{{1, 0}})[0] - std::complex(0.0, 2.0)) < 1e-15);
}

TEST_CASE("Without noise the tensor alone places the sources exactly") {
  const PointSources truth = planted_points(2, 3, 1e-6, 0);
  const PointSources found = fit_point_sources(with_noise(truth, 0), 2, 3, {.measurements = 175, .polish = false});
  CHECK(worst_miss(truth, found) < 1e-9);
  CHECK(std::abs(found.weights.sum() / truth.weights.sum() - 1.0) < 1e-8);
  CHECK(found.report.status == Status::converged);
}

TEST_CASE("Eight sources in four dimensions are found from 2,320 noisy values", "[.large]") {
  // With the smaller weights, which sum to about 1, each source is as faint as the noise.
  for (const double weight : {1.0, 1.0 / 12}) {
    Index successes = 0;
    for (std::int64_t seed = 0; seed < 20; ++seed) {
      const PointSources truth = planted_points(4, 8, weight, seed);
      const PointSources found =
          fit_point_sources(with_noise(truth, 0.1, seed), 4, 8, {.measurements = 2320, .run = {seed}});
      successes += Index{worst_miss(truth, found) < 1e-3 && found.report.status == Status::converged};
      CHECK(found.report.measurements <= 2320);
    }
    CHECK(successes >= 19);
  }
}

TEST_CASE("A wrong number of sources is reported", "[.large]") {
  const FourierMeasurement measure = with_noise(planted_points(3, 5, 1, 0), 0.1);
  CHECK(fit_point_sources(measure, 3, 4).report.message.find("more than noise") != std::string::npos);
  CHECK(fit_point_sources(measure, 3, 6).report.status == Status::assumption_violated);
  CHECK(fit_point_sources(measure, 3, 4, {.run = {.progress = [](const Progress&) { return false; }}}).report.status ==
        Status::cancelled);
}

TEST_CASE("fit_point_sources refuses bad input") {
  const FourierMeasurement measure = with_noise(planted_points(2, 2, 1, 0), 0);
  CHECK_REJECTS("measurements is 10", fit_point_sources(measure, 2, 2, {.measurements = 10}));
  CHECK_REJECTS("separation is 0", fit_point_sources(measure, 2, 2, {.separation = 0}));
  CHECK_REJECTS("too many", fit_point_sources(measure, 1000, 100));
  CHECK_REJECTS("a finite value for each",
                fit_point_sources([](const Matrix<double>&) { return Vector<std::complex<double>>(); }, 2, 2));
}

}  // namespace
}  // namespace latent

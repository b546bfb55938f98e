#include <latent/io.hpp>
#include <latent/superresolution.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

using Signal = Vector<std::complex<double>>;

const Sinusoids three{Vector<double>{{0.2, 0.2004, -0.49}}, Vector<double>{{0.0, 0.01, -0.004}},
                      Signal{{{3, 1}, {0, -2}, {1e-3, 0}}}};

Signal samples_of(const Sinusoids& model, Index n, double noise = 0, std::int64_t seed = 0) {
  Random random(seed);
  Signal x(n);
  for (Index t = 0; t < n; ++t)
    x[t] =
        model.predict(static_cast<double>(t)) + noise * std::sqrt(0.5) * std::complex{random.normal(), random.normal()};
  return x;
}

double distance_to_nearest(double value, const Vector<double>& others) {
  return (others.array() - value).abs().minCoeff();
}

TEST_CASE("Sinusoids far closer than a Fourier bin are exact, at any scale") {
  for (const double unit : {1.0, 1e-150, 1e150}) {
    const Sinusoids found = fit_sinusoids(unit * samples_of(three, 101), 3);
    CHECK(max_difference(found.frequencies, three.frequencies) < 1e-10);
    CHECK(max_difference(found.dampings, three.dampings) < 1e-10);
    CHECK((found.amplitudes / unit - three.amplitudes).norm() < 1e-7);
    CHECK(found.report.status == Status::converged);
  }
  const Sinusoids two{Vector<double>{{0.3, -0.1}}, Vector<double>::Zero(2), Signal{{2, 1}}};
  CHECK(max_difference(fit_sinusoids(samples_of(two, 5), 2).frequencies, two.frequencies) < 1e-12);
}

TEST_CASE("A real tone is two components, and an offset one") {
  const Eigen::ArrayXf x =
      5 + 2 * (Eigen::ArrayXf::LinSpaced(200, 0, 199) * static_cast<float>(2 * std::numbers::pi * 0.0312)).cos();
  CHECK(suggest_sinusoids(x, 8) == 3);
  const Sinusoids found = fit_sinusoids(x, 3, {.damped = false});
  for (const double frequency : {0.0, 0.0312, -0.0312}) CHECK(distance_to_nearest(frequency, found.frequencies) < 1e-7);
  CHECK(max_difference(found.amplitudes.cwiseAbs(), Eigen::Vector3d(5, 1, 1)) < 1e-5);
  CHECK(found.dampings.isZero(0));
  CHECK(fit_sinusoids(x, 2).report.message.find("raise k") != std::string::npos);
  CHECK(fit_sinusoids(x, 5).report.message.find("only 3 of the 5") != std::string::npos);
}

TEST_CASE("A glitch at the end is fitted truly, or reported") {
  for (const double noise : {0.0, 0.01}) {
    Signal x = samples_of({Vector<double>{{0.1}}, Vector<double>{{0.0}}, Signal::Ones(1)}, 60, noise);
    x[59] += 50;
    const Sinusoids found = fit_sinusoids(x, 2);
    const double misfit = (x - samples_of(found, 60)).norm() / x.norm();
    CHECK(std::abs(misfit - found.report.residual) < 1e-9);
    CHECK((misfit < 0.01 || found.report.status == Status::assumption_violated));
  }
}

TEST_CASE("In noise the order is found, and frequencies are near the Cramer-Rao bound", "[.large]") {
  const Sinusoids truth{Vector<double>{{0.1, 0.11, -0.3}}, Vector<double>::Zero(3), Signal{{2, 1, 0.5}}};
  double squares = 0;
  for (std::int64_t seed = 0; seed < 20; ++seed) {
    const Signal x = samples_of(truth, 1000, 1, seed);
    CHECK(suggest_sinusoids(x, 10) == 3);
    CHECK(suggest_sinusoids(samples_of({}, 1000, 1, seed), 10) == 0);
    squares += std::pow(distance_to_nearest(0.11, fit_sinusoids(x, 3).frequencies), 2) / 20;
  }
  CHECK(std::sqrt(squares) < 2 * std::sqrt(6 / 1e9) / (2 * std::numbers::pi));
}

TEST_CASE("fit_sinusoids refuses bad input, and survives odd input") {
  CHECK_REJECTS("k is 5, but must be between 1 and 4", fit_sinusoids(Vector<double>::Ones(10), 5));
  CHECK_REJECTS("must be a vector", fit_sinusoids(Matrix<double>::Ones(10, 2), 1));
  CHECK_REJECTS("signal(1) is", fit_sinusoids(Eigen::Vector3d(0, not_a_number, 0), 1));
  for (const Vector<double>& x :
       std::vector<Vector<double>>{Vector<double>::Zero(9), Vector<double>::Unit(9, 0), Vector<double>::Unit(9, 8)}) {
    const Sinusoids found = fit_sinusoids(x, 2);
    CHECK((found.frequencies.allFinite() && found.dampings.allFinite() && found.amplitudes.allFinite()));
    CHECK(found.report.status == Status::assumption_violated);
  }
}

TEST_CASE("The MR signal matches another program's fit", "[.data]") {
  const Matrix<double> parts = read_npy<double>(data_file("signals/mrs_fid.npy"));
  const Matrix<double> reference = read_csv<double>(data_file("signals/mrs_fid_hlsvd_reference.csv"));
  const Sinusoids found = fit_sinusoids(Signal(parts.col(0) + std::complex<double>(0, 1) * parts.col(1)), 20);
  double worst = 0;
  for (const double kilohertz : reference.col(0))
    worst = std::max(worst, distance_to_nearest(kilohertz, found.frequencies / 0.256));
  CHECK(worst < 1e-6);
}

TEST_CASE("The main tide at Halifax is the moon's", "[.data]") {
  const Matrix<double> table = read_csv<double>(data_file("signals/halifax_sealevel.csv"));
  Index first = 0;
  (table.col(0).array() - 5701).abs().minCoeff(&first);
  const Vector<double> level = table.col(1).segment(first, 1018);
  const Sinusoids found = fit_sinusoids(level, suggest_sinusoids(level));
  // The first component is the mean level.
  CHECK(std::abs(1 / std::abs(found.frequencies[1]) - 12.4206) < 0.002);
}

}  // namespace
}  // namespace latent

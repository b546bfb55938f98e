#include <latent/core/detail/pick_rows.hpp>
#include <latent/moments.hpp>
#include <latent/robust/robust_moments.hpp>
#include <latent/synthetic/planted_sources.hpp>

#include "moments/problems.hpp"
#include "support/testing.hpp"

namespace latent {
namespace {

/// Replaces the last twentieth of the rows by a wide cloud, or by a far cluster.
Matrix<double> with_gross_outliers(Matrix<double> x, bool clustered) {
  Random random(99);
  const double size = x.norm() / std::sqrt(static_cast<double>(x.size()));
  const Matrix<double> cloud = random.normal_matrix(x.rows() / 20, x.cols());
  x.bottomRows(cloud.rows()) = (clustered ? 1 : 20) * size * cloud;
  if (clustered) x.bottomRows(cloud.rows()).rowwise() += 20 * size * random.normal_matrix(1, x.cols()).row(0);
  return x;
}

TEST_CASE("Robust rows save a mixture from gross outliers, and keep its smallest component", "[.large]") {
  const Vector<double> weights{{0.4, 0.3, 0.2, 0.07, 0.03}};
  for (int seed = 0; seed < 4; ++seed) {
    Random random(seed);
    const Matrix<double> means = 2 * random.normal_matrix(5, 12);
    Matrix<double> clean = random.normal_matrix(20000, 12);
    for (Index i = 0; i < clean.rows(); ++i) clean.row(i) += means.row(random.choose(weights));
    const auto error = [&](const Matrix<double>& x, const Vector<double>& kept) {
      const Matrix<double> found =
          fit_gaussian_mixture(x, 5, {.covariance = Covariance::spherical, .weights = kept}).means;
      double worst = 0;
      for (Index j = 0; j < 5; ++j)
        worst = std::max(worst, (found.rowwise() - means.row(j)).rowwise().norm().minCoeff());
      return worst;
    };
    const Matrix<double> x = with_gross_outliers(clean, seed % 2 == 0);
    const double clean_error = error(clean, {});
    CHECK(error(x, robust_moments(x, 0.1).weights) < 1.3 * clean_error);
    CHECK(error(x, {}) > 5 * clean_error);
  }
}

TEST_CASE("Robust rows save ICA from gross outliers", "[.large]") {
  for (int seed = 0; seed < 4; ++seed) {
    const auto [clean, truth] =
        planted_sources({.rows = 50000, .dimension = 6, .laplace_sources = 3, .uniform_sources = 3, .seed = seed});
    const Matrix<double> x = with_gross_outliers(clean, seed % 2 == 0);
    const double clean_error = direction_error(truth, fit_ica(clean, 6).components);
    CHECK(direction_error(truth, fit_ica(detail::pick_rows(x, robust_moments(x, 0.1).kept), 6).components) <
          2 * clean_error);
    CHECK(direction_error(truth, fit_ica(x, 6).components) > 5 * clean_error);
  }
}

}  // namespace
}  // namespace latent

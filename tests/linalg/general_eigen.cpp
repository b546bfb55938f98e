#include <latent/core/detail/entrywise.hpp>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/general_eigen.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

/// The largest |A v - lambda v| / (|A| |v|).
double worst_eigen_residual(const Matrix<double>& a, const detail::GeneralEigenpairs& pairs) {
  const double unit = std::max(detail::largest_size(a), 1e-308);
  const Matrix<double>& v = pairs.vectors;
  const Matrix<double> image = detail::multiply(Matrix<double>(a / unit), v);
  double worst = 0;
  for (Index j = 0; j < a.rows(); ++j) {
    const std::complex<double> value = pairs.values[j] / unit;
    const Index partner = value.imag() > 0 ? j + 1 : value.imag() < 0 ? j - 1 : j;
    const double error = (image.col(j) - value.real() * v.col(j) + value.imag() * v.col(partner)).norm();
    const double size = std::max(v.col(j).norm(), v.col(partner).norm());
    REQUIRE((size > 0 && std::isfinite(error)));
    worst = std::max(worst, error / size);
  }
  return worst;
}

TEST_CASE("The eigenpairs of unsymmetric matrices meet their defining equation") {
  for (const Index n : {1, 2, 3, 4, 9, 40}) {
    const Matrix<double> dense = Random(n).normal_matrix(n, n);
    const Matrix<double> cycle = detail::tabulate(n, n, [&](Index i, Index j) { return i == (j + 1) % n ? 1.0 : 0; });
    const Matrix<double> graded =
        detail::tabulate(n, n, [&](Index i, Index j) { return dense(i, j) * std::pow(0.1, i + j); });
    for (const Matrix<double>& a : std::vector<Matrix<double>>{
             dense, cycle, graded, 1e-300 * dense, 1e300 * dense, detail::identity(n) + 1e-14 * dense,
             Matrix<double>::Ones(n, n), Matrix<double>::Zero(n, n)}) {
      const auto pairs = detail::general_eigen(a);
      REQUIRE(pairs);
      CHECK(worst_eigen_residual(a, pairs.value_or(detail::GeneralEigenpairs{})) < 1e-12);
    }
  }
  CHECK_FALSE(detail::general_eigen(Matrix<double>::Constant(3, 3, not_a_number)));
}

TEST_CASE("Every planted eigenvalue of an unsymmetric matrix is found") {
  for (Index seed = 0; seed < 30; ++seed) {
    const Index n = 2 + seed;
    const Matrix<double> vectors = Random(seed).normal_matrix(n, n);
    const Vector<double> planted = Vector<double>::LinSpaced(n, -1, 2);
    const auto pairs = detail::general_eigen(detail::solve(vectors, detail::scaled_rows(vectors, planted)));
    std::vector<std::complex<double>> values = pairs.value_or(detail::GeneralEigenpairs{}).values;
    REQUIRE(std::ssize(values) == n);
    std::ranges::sort(values, {}, [](std::complex<double> value) { return value.real(); });
    for (Index j = 0; j < n; ++j) CHECK(std::abs(values[j] - planted[j]) < 1e-8);
  }
}

}  // namespace
}  // namespace latent

#include <latent/core/random.hpp>
#include <latent/linalg/detail/accelerate.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/solve.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("Small systems are solved, and singular ones give finite answers") {
  Random random(1);
  Matrix<double> a = random.normal_matrix(21, 21);
  a(0, 0) = 0;
  const Matrix<double> b = random.normal_matrix(21, 3);
  CHECK(max_difference(detail::multiply(a, detail::solve(a, b)), b) < 1e-11);
  CHECK(detail::solve(Matrix<double>::Ones(21, 21), b).allFinite());

  a.col(7) = a.col(2) - a.col(3);
  const Matrix<double> g = detail::multiply(a.transpose(), a);
  const Matrix<double> reachable = detail::multiply(b.transpose(), g);
  CHECK(max_difference(detail::multiply(detail::divide_by_gram(reachable, g), g), reachable) < 1e-9);
}

TEST_CASE("Extrapolation solves in a few steps what plain descent takes thousands for") {
  const Vector<double> curvatures{{1, 0.1, 0.01, 0.001}};
  Vector<double> latest;
  Vector<double> kept;
  const auto descend = [&](const Vector<double>& x) {
    const Vector<double> slope = curvatures.cwiseProduct(x);
    latest = x;
    return detail::Step{x - slope, slope.dot(x), slope.norm(), slope.norm() < 1e-12};
  };
  const Report report =
      detail::accelerate(Workers(), Vector<double>::Ones(4), {"descent", 40}, descend, [&] { kept = latest; });
  CHECK(report.status == Status::converged);
  CHECK(kept.norm() < 1e-8);
}

}  // namespace
}  // namespace latent

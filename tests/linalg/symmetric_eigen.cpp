#include <latent/core/random.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("Public linear algebra refuses NaN and shapes that do not fit") {
  const Matrix<double> wide = Matrix<double>::Ones(3, 5);
  CHECK_REJECTS("A is 3 x 5, but must be square", symmetric_eigen(wide));
  CHECK_REJECTS("A(1, 0) is nan", symmetric_eigen(Matrix<double>{{1, 0}, {not_a_number, 1}}));
  CHECK_REJECTS("X has 5 columns", product(Workers(), wide, wide));
  CHECK_REJECTS("X has 3 rows", transposed_product(Workers(), wide, Matrix<double>(wide.transpose())));
}

TEST_CASE("A full eigendecomposition meets its defining equations on awkward matrices") {
  for (const Index n : {1, 2, 3, 17, 40}) {
    const Matrix<double> noise = Random(n).normal_matrix(n, n);
    const Matrix<double> dense = noise + noise.transpose();
    Matrix<double> graded = dense;
    Matrix<double> path = Matrix<double>::Zero(n, n);
    for (Index e = 0; e < n * n; ++e) {
      const Index i = e / n;
      const Index j = e % n;
      graded(i, j) *= std::pow(1e-4, i + j);
      path(i, j) = std::abs(i - j) == 1 ? 1 : 0;
    }
    for (const Matrix<double>& a :
         std::vector<Matrix<double>>{dense, graded, graded.reverse(), path, 1e-300 * dense, 1e300 * dense,
                                     Matrix<double>::Ones(n, n), Matrix<double>::Zero(n, n)}) {
      const auto [values, vectors, report] = symmetric_eigen(a.triangularView<Eigen::Lower>());
      CHECK(max_difference(detail::multiply(a, vectors), vectors * values.asDiagonal()) <=
            1e-13 * a.cwiseAbs().maxCoeff());
      CHECK(max_difference(detail::multiply(vectors.transpose(), vectors), Matrix<double>::Identity(n, n)) < 1e-14);
      CHECK(std::is_sorted(values.begin(), values.end(), std::greater<>()));
      CHECK(report.status == Status::converged);
    }
  }
}

}  // namespace
}  // namespace latent

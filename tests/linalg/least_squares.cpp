#include <latent/core/random.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/nnls.hpp>
#include <latent/linalg/simplex_least_squares.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

/// The gradient of |X - W B|^2 / 2 in W. Both problems are convex, so the KKT conditions on it prove a minimum.
Matrix<double> fit_gradient(const Matrix<double>& x, const Matrix<double>& w, const Matrix<double>& basis) {
  return detail::multiply(Matrix<double>(detail::multiply(w, basis) - x), Matrix<double>(basis.transpose()));
}

TEST_CASE("Constrained least squares meets the optimality conditions on random problems") {
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const Index k = 1 + random.below(24);
    const Index d = 1 + random.below(24);
    Matrix<double> basis = random.normal_matrix(k, d);
    if (seed % 2 == 0) basis = basis.cwiseAbs().array() + 1;  // nearly parallel rows, which force releases
    if (seed % 3 == 0) basis.row(k - 1) = basis.row(0);
    if (seed % 5 == 0) basis.row(k / 2).setZero();
    Matrix<double> x = random.normal_matrix(20, d);
    x.topRows(10) += detail::multiply(Matrix<double>(random.normal_matrix(10, k).cwiseAbs() / k), basis);
    x.row(19).setZero();
    CAPTURE(seed, k, d);

    const Matrix<double> w = nnls(x, basis);
    Matrix<double> gradient = fit_gradient(x, w, basis);
    CHECK(w.minCoeff() >= 0);
    CHECK(gradient.minCoeff() > -1e-8);
    CHECK((w.array() > 0).select(gradient, 0).cwiseAbs().maxCoeff() < 1e-8);

    const Matrix<double> convex = simplex_least_squares(x, basis);
    gradient = fit_gradient(x, convex, basis);
    gradient.colwise() -= Vector<double>(gradient.rowwise().minCoeff());
    CHECK(convex.minCoeff() >= 0);
    CHECK(max_difference(convex.rowwise().sum(), Vector<double>::Ones(20)) < 1e-14);
    CHECK(convex.cwiseProduct(gradient).maxCoeff() < 1e-9);
  }
}

TEST_CASE("Planted weights come back, whatever the units, origin and storage") {
  Random random(1);
  const Matrix<double> basis = random.normal_matrix(6, 15);
  Matrix<double> w(200, 6);
  for (auto row : w.rowwise()) row = random.dirichlet(6, 0.2);
  const Matrix<double> x = detail::multiply(w, basis);
  for (const double unit : {1.0, 1e-6, 1e6}) {
    CHECK(max_difference(nnls(unit * x, unit * basis), w) < 1e-12);
    CHECK(max_difference(simplex_least_squares(unit * x, unit * basis), w) < 1e-12);
  }
  CHECK(max_difference(simplex_least_squares(x.array() + 1e6, basis.array() + 1e6), w) < 1e-8);
  CHECK(max_difference(simplex_least_squares(SparseMatrix<double>(x.sparseView()), basis), w) < 1e-12);
  CHECK(max_difference(nnls(Eigen::MatrixXf(x.cast<float>()), basis), w) < 1e-6);

  CHECK_REJECTS("X has 15 columns, but must have 3", nnls(x, Matrix<double>(basis.leftCols(3))));
  CHECK_REJECTS("vertices(0, 0) is", simplex_least_squares(x, not_a_number * basis));
}

TEST_CASE("Sparse rows with any type of index are solved alike, and checked before they are narrowed") {
  const Matrix<double> basis{{1, 2, 0}, {0, 1, 1}};
  const Matrix<double> x{{2, 4, 0}, {0, 0, 0}, {1, 5, 3}};
  const Matrix<double> weights{{2, 0}, {0, 0}, {1, 3}};
  Eigen::SparseMatrix<double, Eigen::RowMajor, long long> wide = x.sparseView();
  const Eigen::SparseMatrix<double, Eigen::RowMajor, short> narrow = x.sparseView();
  CHECK(max_difference(nnls(wide, basis), weights) < 1e-12);
  CHECK(max_difference(nnls(narrow, basis), weights) < 1e-12);
  wide.innerIndexPtr()[1] += 1LL << 32;
  CHECK_REJECTS("stores column 4294967297", nnls(wide, basis));
}

}  // namespace
}  // namespace latent

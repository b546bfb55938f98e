#include <latent/core/detail/strided.hpp>
#include <latent/core/random.hpp>
#include <latent/core/row_source.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/weighted_products.hpp>
#include <latent/linalg/orthonormalize.hpp>
#include <latent/linalg/products.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("Products agree with their definitions, in the same bits at any thread count") {
  Random random(1);
  const Matrix<double> x = random.normal_matrix(1300, 37).cwiseMax(0);
  const Eigen::MatrixXf floats_by_column = x.cast<float>();
  const SparseMatrix<double> sparse = x.sparseView();
  for (const Index width : {1, 8, 27}) {
    const Matrix<double> b = random.normal_matrix(37, width);
    const Matrix<double> y = random.normal_matrix(1300, width);
    const auto check = [&](const auto& view, double tolerance) {
      const Matrix<double> forward = product(Workers({.threads = 1}), view, b);
      const Matrix<double> backward = transposed_product(Workers({.threads = 1}), view, y);
      CHECK(max_difference(forward, x.lazyProduct(b)) < tolerance);
      CHECK(max_difference(backward, x.transpose().lazyProduct(y)) < tolerance);
      CHECK(forward == product(Workers({.threads = 3}), view, b));
      CHECK(backward == transposed_product(Workers({.threads = 3}), view, y));
    };
    check(x, 1e-11);
    check(rows_of(floats_by_column).view(), 1e-4);
    check(rows_of(sparse).view(), 1e-11);
  }
  for (const Index width : {1, 37, 64, 150}) {
    const Matrix<double> wide = random.normal_matrix(1300, width);
    const Matrix<double> expected = wide.transpose().lazyProduct(wide);
    CHECK(max_difference(gram(Workers(), wide), expected) < 1e-10);
    CHECK(max_difference(gram(Workers(), Matrix<float>(wide.cast<float>())), expected) < 1e-2);
  }
}

TEMPLATE_TEST_CASE("The dense product is right for ragged shapes, in either order, and writes only its block", "",
                   float, double) {
  Random random(3);
  for (const std::array<Index, 3>& sizes : {std::array<Index, 3>{1, 1, 1},
                                            {7, 300, 3},
                                            {13, 5, 270},
                                            {12, 9, 21},
                                            {4, 0, 2},
                                            {9, 260, 48},
                                            {7, 3, 128},
                                            {20, 300, 330}}) {
    const Index m = sizes[0];
    const Index p = sizes[1];
    const Index n = sizes[2];
    const Matrix<TestType> a = random.normal_matrix(m, p).cast<TestType>();
    const Matrix<TestType> b = random.normal_matrix(p, n).cast<TestType>();
    const Matrix<TestType> a_transposed = a.transpose();
    const Matrix<TestType> b_transposed = b.transpose();
    Matrix<TestType> c = Matrix<TestType>::Ones(m + 2, n + 2);
    Matrix<TestType> expected = c;
    for (Index q = 0; q < p; ++q) expected.block(1, 1, m, n) += 3 * a.col(q).lazyProduct(b.row(q));
    detail::add_product(c.block(1, 1, m, n), 1, a, b);
    detail::add_product(c.block(1, 1, m, n), 2, a_transposed.transpose(), b_transposed.transpose());
    CHECK(max_difference(c, expected) < 2000 * std::numeric_limits<TestType>::epsilon());
  }
}

TEST_CASE("Weighted products are right at every ragged height and length") {
  Random random(4);
  for (const Index length : {1, 7, 12, 13, 31, 250}) {
    for (const Index height : {1, 2, 5, 11, 20}) {
      const Matrix<double> a = random.normal_matrix(height, length);
      const Matrix<double> b = random.normal_matrix(height + 1, length);
      const RowVector<double> weights = random.normal_matrix(1, length);
      const Matrix<double> counted = a * weights.asDiagonal();
      Matrix<double> c = Matrix<double>::Ones(height, height + 1);
      detail::add_weighted_products(detail::strided<double>(c), a, weights.data(), b);
      CHECK(max_difference(c, Matrix<double>(counted.lazyProduct(b.transpose()).array() + 1)) < 1e-12);
      c.setZero(height, height);
      detail::add_weighted_products(detail::strided<double>(c), a, weights.data(), a, detail::Part::lower);
      CHECK(max_difference(detail::mirrored(c), counted.lazyProduct(a.transpose())) < 1e-12);
    }
  }
}

TEST_CASE("Orthonormalising keeps the span, however ill-conditioned, and drops dependent columns") {
  const Workers workers;
  Random random(2);
  Matrix<double> x = random.normal_matrix(700, 6);
  x.col(1) = x.col(0) + 1e-5 * x.col(1);
  x.col(2) *= 1e-12;
  x.col(3) = x.col(0) - x.col(4);
  x.col(5).setZero();
  const Matrix<double> q = orthonormalize(workers, x);
  REQUIRE(q.cols() == 4);
  CHECK(max_difference(gram(workers, q), Matrix<double>::Identity(4, 4)) < 1e-14);
  CHECK(max_difference(product(workers, q, transposed_product(workers, q, x)), x) < 1e-9);

  Matrix<double> more = random.normal_matrix(700, 3);
  more.col(0) = q.col(0) + 1e-7 * more.col(0);
  more.col(1) = q.col(2);
  const Matrix<double> extra = orthonormalize(workers, more, detail::dense_view(q));
  CHECK(extra.cols() == 2);
  CHECK(transposed_product(workers, q, extra).norm() < 1e-14);
}

}  // namespace
}  // namespace latent

#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/top_eigenpairs.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

/// Solves Q diag(spectrum) Q' for a random rotation Q, and checks the defining equations against the known spectrum.
template <Real S>
void check_spectrum(Vector<double> spectrum, Index k) {
  const Workers workers;
  const Index n = spectrum.size();
  const Matrix<double> q = orthonormalize(workers, Random(n).normal_matrix(n, n));
  const Matrix<S> a = product(workers, q, Matrix<double>(spectrum.asDiagonal() * q.transpose())).cast<S>();
  const Eigenpairs<S> pairs = top_eigenpairs(matrix_operator<S>(workers, a), k, {.run = workers.run()});

  const double tolerance = std::same_as<S, float> ? 5e-5 : 2e-8;
  const double norm = spectrum.cwiseAbs().maxCoeff();
  std::sort(spectrum.begin(), spectrum.end(), std::greater{});
  const Matrix<S> scaled = pairs.vectors * pairs.values.template cast<S>().asDiagonal();
  CHECK(pairs.report.status == Status::converged);
  CHECK(max_difference(pairs.values, spectrum.head(k)) <= tolerance * norm);
  CHECK(max_difference(product(workers, a, pairs.vectors), scaled) <= tolerance * norm);
  CHECK(max_difference(gram(workers, pairs.vectors), Matrix<double>::Identity(k, k)) < tolerance);
}

TEMPLATE_TEST_CASE("The top eigenpairs are right on awkward spectra", "", float, double) {
  constexpr Index n = 80;
  Vector<double> spectrum = Vector<double>::Zero(n);
  Index k = 5;
  SECTION("zero") {}
  SECTION("rank one") { spectrum[0] = 3; }
  SECTION("identity") { spectrum.setOnes(); }
  SECTION("repeated at the top") { spectrum << Vector<double>::Constant(4, 2), Vector<double>::LinSpaced(n - 4, 1, 0); }
  SECTION("repeated across the cut") {
    spectrum << Vector<double>::Constant(30, 2), Vector<double>::LinSpaced(n - 30, 1, 0);
  }
  SECTION("no gap") { spectrum.setLinSpaced(1, 2); }
  SECTION("larger negative values") {
    spectrum << Vector<double>::LinSpaced(40, -10, -2), Vector<double>::LinSpaced(40, 0, 1);
  }
  SECTION("all negative") { spectrum.setLinSpaced(-2, -1); }
  SECTION("graded") { spectrum = Vector<double>::LinSpaced(n, 0, -100).array().exp(); }
  SECTION("tiny") { spectrum.setLinSpaced(0, 1e-12); }
  SECTION("huge") { spectrum.setLinSpaced(0, 1e12); }
  SECTION("all of them") {
    spectrum = Vector<double>::LinSpaced(9, -1, 1);
    k = 9;
  }
  check_spectrum<TestType>(spectrum, k);
}

TEST_CASE("An operator outlives the block that it was made from") {
  const Workers workers;
  const Matrix<double> x{{3, 0, 9}, {0, 2, 9}};
  const SymmetricOperator<double> a = gram_operator<double>(workers, x.leftCols(2));
  CHECK(max_difference(top_eigenpairs(a, 2).values, Eigen::Vector2d(9, 4)) < 1e-14);
}

TEST_CASE("A loose tolerance does not miss a spike on a flat spectrum") {
  const SymmetricOperator<double> spiked{20000, [](Matrix<double> block) {
                                           block.row(7) *= 1.5;
                                           return block;
                                         }};
  CHECK(std::abs(top_eigenpairs(spiked, 1, {.tolerance = 0.1}).values[0] - 1.5) < 1e-9);
}

TEST_CASE("Power steps do not hide the top eigenvalues behind larger negative ones") {
  Vector<double> diagonal = 0.05 * Vector<double>::LinSpaced(3000, -1, 1);
  diagonal.head(20) = Vector<double>::LinSpaced(20, -2, -1);
  diagonal.tail(3) = Vector<double>{{0.8, 0.9, 1.0}};
  const SymmetricOperator<double> a{3000,
                                    [&](const Matrix<double>& block) { return detail::scaled_rows(block, diagonal); }};
  const Eigenpairs<double> pairs = detail::top_eigenpairs(Workers(), a, 3, {.tolerance = 0.01}, /*power_steps=*/2);
  CHECK(max_difference(pairs.values, Vector<double>{{1.0, 0.9, 0.8}}) < 1e-3);
}

TEST_CASE("The eigensolver says when it stops short, and refuses nonsense") {
  const Vector<double> diagonal = Vector<double>::LinSpaced(500, 0, 1);
  const SymmetricOperator<double> a{
      500, [&](const Matrix<double>& block) { return Matrix<double>(diagonal.asDiagonal() * block); }};
  const Report hurried = top_eigenpairs(a, 3, {.max_passes = 2}).report;
  CHECK(hurried.status == Status::iteration_limit);
  CHECK(hurried.passes == 2);
  CHECK(hurried.residual > 1e-3);
  CHECK(top_eigenpairs(a, 3, {.run = {.progress = [](const Progress&) { return false; }}}).report.status ==
        Status::cancelled);
  CHECK_REJECTS("k is 501", top_eigenpairs(a, 501));
  const SymmetricOperator<double> broken{
      500, [](const Matrix<double>& block) { return Matrix<double>(not_a_number * block); }};
  CHECK_REJECTS("NaN", top_eigenpairs(broken, 1));
}

TEST_CASE("A pair that has converged does not spoil the basis while the next one is slow") {
  constexpr Index size = 200;
  Vector<double> values = Vector<double>::LinSpaced(size, 1, -1);
  values[0] = 10;
  const Workers workers;
  const Matrix<double> rotation = orthonormalize(workers, Random(1).normal_matrix(size, size));
  const Matrix<float> a =
      detail::multiply(Matrix<double>(rotation * values.asDiagonal()), rotation.transpose()).cast<float>();
  const Eigenpairs<float> top = top_eigenpairs(matrix_operator<float>(workers, a), 2, {.tolerance = 1e-5});
  CHECK(top.report.status == Status::converged);
  CHECK(max_difference(top.values, values.head(2)) < 1e-4);
}

}  // namespace
}  // namespace latent

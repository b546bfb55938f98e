#include <latent/core/random.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/khatri_rao.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/sos.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

/// A sum of fourth powers of random vectors, with random signs.
Matrix<double> random_quartic(Index d, int seed) {
  Random random(seed);
  const Matrix<double> vectors = random.normal_matrix(d, 4 * d * d);
  const Matrix<double> pairs = khatri_rao(vectors, vectors);
  Matrix<double> signed_pairs = pairs;
  for (Index r = 0; r < pairs.cols(); ++r) signed_pairs.col(r) *= random.sign();
  return detail::multiply(signed_pairs, pairs.transpose());
}

/// The most that shifted power iteration finds of a symmetric tensor, flattened to d^2 x d^2.
double power_maximum(const Matrix<double>& flat, Index d) {
  Matrix<double> x = Random(0).normal_matrix(d, 32);
  double best = -HUGE_VAL;
  for (int step = 0; step < 1500; ++step) {
    x.colwise().normalize();
    const Matrix<double> pairs = khatri_rao(x, x);
    const Matrix<double> image = detail::multiply(flat, pairs);
    best = std::max(best, image.cwiseProduct(pairs).colwise().sum().maxCoeff());
    const Matrix<double> before = x;
    for (Index i = 0; i < d; ++i)
      x.row(i) += image.middleRows(i * d, d).cwiseProduct(before).colwise().sum() / flat.norm();
  }
  return best;
}

TEST_CASE("The bound is above the power method's value at every step, and below the flattening's", "[.large]") {
  for (const Index d : {2, 4, 7, 12}) {
    for (int seed = 0; seed < 3; ++seed) {
      const Matrix<double> flat = random_quartic(d, seed);
      const Tensor<double> t({d, d, d, d}, flat);
      const double found = std::max(power_maximum(flat, d), power_maximum(-flat, d));
      for (const Index steps : {0, 10, 30}) CHECK(sos_injective_norm(t, {.max_iterations = steps}).bound >= found);
      const SosBound norm = sos_injective_norm(t);
      CHECK(norm.report.status == Status::converged);
      CHECK((found <= norm.bound && norm.bound < 1.15 * found));
      if (d > 4) CHECK(norm.bound < 0.9 * norm.flattening);
    }
  }
}

TEST_CASE("In three dimensions the bound is exact, as on Kofidis and Regalia's tensor") {
  const std::array entries{0.2883, -0.0031, 0.1973, -0.2485, -0.2939, 0.3847, 0.2972, 0.1862,
                           0.0919, -0.3619, 0.1241, -0.3420, 0.2127,  0.2727, -0.3054};
  Tensor<double> t({3, 3, 3, 3});
  for (Index e = 0; e < 81; ++e) {
    const std::array digits{e / 27, e / 9 % 3, e / 3 % 3, e % 3};
    const Index others = 4 - std::count(digits.begin(), digits.end(), 0);
    t.data()[e] = entries.at(others * (others + 1) / 2 + std::count(digits.begin(), digits.end(), 2));
  }
  // Its extreme eigenvalues and the top eigenvector are from Kolda and Mayo (2011).
  const SosBound top = sos_maximum(t, {.tolerance = 1e-6});
  CHECK(std::abs(top.bound - 0.8893) < 1e-4);
  CHECK(max_difference(top.second_moment.diagonal().cwiseSqrt(), Vector<double>{{0.6672, 0.2471, 0.7027}}) < 1e-3);
  CHECK(std::abs(sos_injective_norm(t, {.tolerance = 1e-6}).bound - 1.0954) < 1e-4);
}

TEST_CASE("Choi and Lam's form is nonnegative, but no sum of squares proves it") {
  // Minus w^4 + x^2 y^2 + y^2 z^2 + z^2 x^2 - 4 x y z w. The tensor need not be symmetric.
  Tensor<double> t({4, 4, 4, 4});
  t(3, 3, 3, 3) = t(0, 0, 1, 1) = t(1, 1, 2, 2) = t(2, 2, 0, 0) = -1;
  t(0, 1, 2, 3) = 4;
  const SosBound top = sos_maximum(t);
  CHECK(top.value > 0.03);
  CHECK(std::abs(top.moments.trace() - 1) < 1e-12);
  CHECK(symmetric_eigen(top.moments).values.minCoeff() > -1e-12);
}

TEST_CASE("A sample's fourth moment is bounded in its worst direction") {
  const Matrix<double> cross{{7, 1}, {3, 1}, {5, 2}, {5, 0}};
  CHECK(std::abs(sos_fourth_moment(cross, {.tolerance = 1e-7}).bound - 8) < 1e-5);
  CHECK(sos_maximum(Tensor<double>({2, 2, 2, 2})).bound == 0);
  CHECK_REJECTS("the limit of sums of squares", sos_fourth_moment(Matrix<double>(Matrix<double>::Ones(3, 25))));
  CHECK_REJECTS("four modes of one size", sos_maximum(Tensor<double>({2, 2, 2, 3})));
}

}  // namespace
}  // namespace latent

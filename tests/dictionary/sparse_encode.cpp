#include <latent/core/detail/pick_rows.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/solve.hpp>

#include "dictionary/support.hpp"

namespace latent {
namespace {

/// A greedy coder as the textbook has it, with a least-squares fit for each choice.
RowVector<double> plain_pursuit(const RowVector<double>& x, const Matrix<double>& atoms, Index sparsity, Coder coder) {
  std::vector<Index> support;
  Matrix<double> coefficients;
  const auto residual_on = [&](const std::vector<Index>& rows) {
    const Matrix<double> a = detail::pick_rows(atoms, rows);
    coefficients = detail::divide_by_gram(detail::multiply(x, a.transpose()), detail::multiply(a, a.transpose()));
    return RowVector<double>(x - detail::multiply(coefficients, a));
  };
  RowVector<double> residual = x;
  while (std::ssize(support) < sparsity) {
    Vector<double> merits(atoms.rows());
    support.push_back(0);
    for (Index j = 0; j < atoms.rows(); ++j) {
      support.back() = j;
      merits[j] = coder == Coder::omp ? std::abs(residual.dot(atoms.row(j))) : -residual_on(support).norm();
    }
    support.back() = top_indices(merits, 1).front();
    residual = residual_on(support);
  }
  RowVector<double> code = RowVector<double>::Zero(atoms.rows());
  for (Index k = 0; k < sparsity; ++k) code[support[k]] = coefficients(0, k);
  return code;
}

const PlantedDictionary& noisy_signals() {
  static const auto planted =
      planted_dictionary({.rows = 12, .dimension = 13, .atoms = 21, .sparsity = 3, .noise = 0.3});
  return planted;
}

TEST_CASE("The pursuits equal their textbook forms") {
  const auto& [x, atoms] = noisy_signals();
  for (const Coder coder : {Coder::omp, Coder::ols}) {
    const Matrix<double> codes = sparse_encode(x, atoms, 5, {.coder = coder});
    const Matrix<float> in_float = sparse_encode(Matrix<float>(x.cast<float>()), atoms, 5, {.coder = coder});
    CHECK(max_difference(codes, in_float) < 1e-4);
    for (Index i = 0; i < 5; ++i) CHECK(max_difference(codes.row(i), plain_pursuit(x.row(i), atoms, 5, coder)) < 1e-10);
  }
}

/// How far the lasso's codes are from its conditions of optimality.
double lasso_violation(const Matrix<double>& x, const Matrix<double>& atoms, double penalty) {
  const Matrix<double> codes = sparse_encode(x, atoms, x.cols(), {.coder = Coder::lasso, .penalty = penalty});
  const Matrix<double> slopes = detail::multiply(Matrix<double>(x - detail::multiply(codes, atoms)), atoms.transpose());
  double violation = slopes.cwiseAbs().maxCoeff() - penalty;
  for (Index e = 0; e < codes.size(); ++e) {
    if (codes(e) != 0) violation = std::max(violation, std::abs(slopes(e) - std::copysign(penalty, codes(e))));
  }
  return violation;
}

TEST_CASE("The lasso is optimal, on atoms of any length") {
  for (const double penalty : {0.01, 0.5, 3.0, 100.0})
    CHECK(lasso_violation(noisy_signals().data, Random(3).normal_matrix(40, 13), penalty) < 1e-9);
}

TEST_CASE("The lasso is optimal where many atoms tie", "[.large]") {
  for (const Index d : {5, 6, 16, 24}) {
    for (int seed = 0; seed < 10; ++seed) {
      Random random(seed);
      const Matrix<double> signs = random.normal_matrix(4 * d, d).cwiseSign();
      Matrix<double> bits = signs.cwiseMax(0);
      bits.col(0).setOnes();
      const Matrix<double> x = random.normal_matrix(100, d);
      for (const Matrix<double>& atoms : {signs, bits}) {
        CHECK(lasso_violation(x, atoms, 0.1) < 1e-8);
        CHECK(lasso_violation(x.array().round(), atoms, 0.1) < 1e-8);
      }
    }
  }
}

TEST_CASE("Coding to an error bound stops as soon as it is met") {
  const auto& [x, atoms] = noisy_signals();
  const SparseMatrix<double> codes = sparse_encode(x, atoms, 13, {.max_error = 0.4});
  const Matrix<double> lasso = decoded(sparse_encode(x, atoms, 13, {.coder = Coder::lasso, .max_error = 0.4}), atoms);
  for (Index i = 0; i < x.rows(); ++i) {
    CHECK((x.row(i) - decoded(codes, atoms).row(i)).norm() <= 0.4);
    const Matrix<double> shorter = decoded(sparse_encode(x, atoms, codes.row(i).nonZeros() - 1), atoms);
    CHECK((x.row(i) - shorter.row(i)).norm() > 0.4);
    CHECK(std::abs((x.row(i) - lasso.row(i)).norm() - 0.4) < 1e-9);
  }
}

TEST_CASE("Thresholding keeps the largest correlations") {
  const Matrix<double> x{{1, -5, 2, 4}};
  const Matrix<double> atoms = 2 * Matrix<double>::Identity(4, 4);
  const Matrix<double> codes = sparse_encode(x, atoms, 2, {.coder = Coder::threshold});
  CHECK(max_difference(codes, Matrix<double>{{0, -2.5, 0, 2}}) < 1e-14);
  CHECK(sparse_encode(x, atoms, 4, {.coder = Coder::threshold, .penalty = 1.5}).nonZeros() == 3);
}

TEST_CASE("A signal with gaps is coded as if those columns were not there") {
  const auto& [x, atoms] = noisy_signals();
  Matrix<double> holed = x;
  holed.rightCols(4).setConstant(not_a_number);
  for (const Coder coder : {Coder::omp, Coder::ols, Coder::lasso, Coder::threshold}) {
    const Matrix<double> codes = sparse_encode(holed, atoms, 3, {.coder = coder, .missing = true});
    const Matrix<double> cut =
        sparse_encode(Matrix<double>(x.leftCols(9)), Matrix<double>(atoms.leftCols(9)), 3, {.coder = coder});
    CHECK(max_difference(codes, cut) < 1e-10);
  }
  CHECK_REJECTS("X(0, 9) is nan", sparse_encode(holed, atoms, 3));
  holed.row(0).setConstant(not_a_number);
  CHECK(sparse_encode(holed, atoms, 3, {.missing = true}).row(0).nonZeros() == 0);
}

TEST_CASE("Zero signals, repeated atoms, and atoms and signals in any units are coded right") {
  auto [x, atoms] = planted_dictionary({.rows = 20, .dimension = 48, .atoms = 30, .sparsity = 2});
  x.row(3).setZero();
  Matrix<double> awkward(60, 48);
  for (Index j = 0; j < 60; ++j) awkward.row(j) = (j < 30 ? std::pow(10.0, j - 15) : -3) * atoms.row(j % 30);
  for (const Coder coder : {Coder::omp, Coder::ols}) {
    for (const double unit : {1.0, 1e-150, 1e150}) {
      const SparseMatrix<double> codes = sparse_encode(Matrix<double>(unit * x), awkward, 6, {.coder = coder});
      CHECK(codes.nonZeros() == 2 * 19);
      CHECK(max_difference(decoded(codes, awkward) / unit, x) < 1e-12);
    }
  }
  const Matrix<double> twice = atoms.replicate(2, 1);
  CHECK(max_difference(decoded(sparse_encode(x, twice, 30, {.coder = Coder::lasso, .penalty = 0.1}), twice),
                       decoded(sparse_encode(x, atoms, 30, {.coder = Coder::lasso, .penalty = 0.1}), atoms)) < 1e-10);
}

TEST_CASE("Atoms too many for a Gram matrix are coded too") {
  const auto [x, atoms] = planted_dictionary({.rows = 3, .dimension = 40, .atoms = 4100, .sparsity = 2});
  CHECK(max_difference(decoded(sparse_encode(x, atoms, 2), atoms), x) < 1e-12);
}

TEST_CASE("sparse_encode refuses bad input") {
  auto [x, atoms] = noisy_signals();
  CHECK_REJECTS("sparsity is 14, but must be between 1 and 13", sparse_encode(x, atoms, 14));
  CHECK_REJECTS("sparsity is 0", sparse_encode(x, atoms, 0));
  CHECK_REJECTS("X has 12 columns", sparse_encode(Matrix<double>(x.leftCols(12)), atoms, 2));
  CHECK_REJECTS("max_error is -1", sparse_encode(x, atoms, 2, {.max_error = -1}));
  CHECK_REJECTS("must be 0 for thresholding", sparse_encode(x, atoms, 2, {.coder = Coder::threshold, .max_error = 1}));
  CHECK(sparse_encode(Matrix<double>(0, 13), atoms, 2).rows() == 0);
  atoms.row(7).setZero();
  CHECK_REJECTS("row 7 of atoms is zero", sparse_encode(x, atoms, 2));
}

}  // namespace
}  // namespace latent

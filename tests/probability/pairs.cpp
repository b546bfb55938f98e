#include <latent/linalg/detail/gemm.hpp>
#include <latent/probability.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

/// An even mixture of two products of distributions, with marginals near Zipf's law.
struct PlantedPairs {
  PlantedPairs(Index words, Index pairs, bool symmetric, std::int64_t seed) : counts(words, words) {
    Random random(seed, 3);
    for (Matrix<double>* side : {&first, &second}) {
      side->resize(2, words);
      for (Index w = 0; w < words; ++w)
        side->col(w) = (1 + (2 * random.uniform() - 1) * Eigen::Array2d(1, -1)) / static_cast<double>(w + 1);
      for (auto row : side->rowwise()) row /= row.sum();
    }
    if (symmetric) second = first;
    std::array<Matrix<double>, 2> below{first, second};
    for (Matrix<double>& sums : below) {
      for (auto row : sums.rowwise()) std::partial_sum(row.begin(), row.end(), row.begin());
    }
    const auto draw = [&](const auto& sums) {
      return std::lower_bound(sums.begin(), sums.end() - 1, random.uniform()) - sums.begin();
    };
    std::vector<Eigen::Triplet<double>> entries;
    for (Index i = 0; i < pairs; ++i) {
      const Index row = draw(below[0].row(i % 2));
      entries.emplace_back(row, draw(below[1].row(i % 2)), 1);
    }
    counts.setFromTriplets(entries.begin(), entries.end());
  }

  [[nodiscard]] double error_of(const ProbabilityMatrix<double>& model) const {
    const Matrix<double> right = model.right.transpose();
    double sum = 0;
    for (Index w = 0; w < first.cols(); ++w) {
      sum += (model.left(w, 0) * right.row(0) + model.left(w, 1) * right.row(1) - first(0, w) / 2 * second.row(0) -
              first(1, w) / 2 * second.row(1))
                 .lpNorm<1>();
    }
    return sum;
  }

  Matrix<double> first;
  Matrix<double> second;
  SparseMatrix<double> counts;
};

TEST_CASE("Exact probabilities come back exactly, in any shape and scalar") {
  const Matrix<float> counts = 1e6F * Matrix<float>{{3, 1, 0, 2}, {1, 1, 2, 0}, {4, 2, 2, 2}};
  const ProbabilityMatrix<float> model = fit_probability_matrix(counts, 2);
  CHECK(max_difference(detail::multiply(model.left, model.right.transpose()), counts / counts.sum()) < 1e-7);
  CHECK(std::abs(model.predict(2, 0) - 0.2) < 1e-7);
  CHECK(model.report.status == Status::converged);
  CHECK(fit_probability_matrix(counts, 3).report.status == Status::assumption_violated);
}

TEST_CASE("Ten pairs a word give a small L1 error, at any size", "[.large]") {
  for (std::int64_t seed = 0; seed < 3; ++seed) {
    for (const auto& [pairs_per_word, bound] : {std::pair{10, 0.30}, {100, 0.10}}) {
      std::vector<double> errors;
      for (const Index words : {4000, 40000}) {
        const PlantedPairs planted(words, pairs_per_word * words, true, seed);
        const auto model = fit_probability_matrix(planted.counts, 2);
        CHECK(errors.emplace_back(planted.error_of(model)) <= bound);
        CHECK(model.report.status == Status::converged);
      }
      CHECK(errors[1] <= 1.05 * errors[0]);
    }
  }
}

TEST_CASE("Symmetry is used only where it holds, and a rank too high is reported", "[.large]") {
  for (std::int64_t seed = 0; seed < 10; ++seed) {
    const PlantedPairs planted(500, 20000, seed % 2 == 0, seed);
    const auto model = fit_probability_matrix(planted.counts, 2);
    CHECK(model.report.symmetric == (seed % 2 == 0));
    CHECK(planted.error_of(model) < 0.25);
    CHECK(fit_probability_matrix(planted.counts, 3).report.status == Status::assumption_violated);
    const SparseMatrix<double> both_orders = planted.counts + SparseMatrix<double>(planted.counts.transpose());
    if (seed % 2 == 0) CHECK(fit_probability_matrix(both_orders, 3).report.status == Status::assumption_violated);
  }
}

TEST_CASE("fit_probability_matrix refuses bad input") {
  CHECK_REJECTS("counts(0, 1) is -1", fit_probability_matrix(Matrix<double>{{1, -1}}, 1));
  CHECK_REJECTS("counts sums to 0", fit_probability_matrix(SparseMatrix<double>(3, 3), 1));
  CHECK_REJECTS("rank is 2", fit_probability_matrix(Matrix<double>{{1, 1}}, 2));
  CHECK_REJECTS("must be square", fit_probability_matrix(Matrix<double>{{1, 1}}, 1, {.symmetry = Symmetry::symmetric}));
}

}  // namespace
}  // namespace latent

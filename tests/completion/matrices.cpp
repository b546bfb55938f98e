#include <latent/io/csv.hpp>
#include <latent/linalg/detail/gemm.hpp>

#include "completion/problems.hpp"
#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("Revealing more true entries breaks plain alternating least squares, but not the default", "[.large]") {
  for (const Index rank : {2, 3}) {
    for (int seed = 0; seed < 10; ++seed) {
      const auto [truth, observed] = semi_random(rank, seed);
      const CompletedMatrix<double> model = complete_matrix(observed, rank);
      CHECK(completion_error(model, truth) < 1e-8);
      CHECK(model.report.status == Status::converged);
      CHECK(completion_error(complete_matrix(observed, rank, {.ridge = 0, .reweight = false}), truth) > 0.1);
    }
    const auto [truth, observed] = semi_random(rank, 0);
    CHECK(completion_error(complete_matrix(observed, rank, {.ridge = 0}), truth) < 1e-8);
    CHECK(completion_error(complete_nuclear(observed, 0.01), truth) < 2e-3);
  }
}

TEST_CASE("Exact data with biases is completed exactly, in any units", "[.large]") {
  Matrix<double> truth = gaussian_product(120, 90, 2, Random(1)).array() + 5;
  truth.rowwise() += Random(2).normal_matrix(1, 90).row(0);
  truth.colwise() += Random(3).normal_matrix(120, 1).col(0);
  for (const double unit : {1.0, 1e-100, 1e100}) {
    CHECK(completion_error(complete_matrix(hide(unit * truth, 0.3, Random(4)).observed, 2), unit * truth) < 1e-8);
  }
}

TEST_CASE("Validation finds about the best ridge for noisy data, and knows when there is nothing to find", "[.large]") {
  const Matrix<double> truth = gaussian_product(300, 200, 3, Random(1));
  const Matrix<double> noise = Random(2).normal_matrix(300, 200);
  const Matrix<double> observed = hide(truth + noise, 0.15, Random(3)).observed;
  double least = HUGE_VAL;
  for (const double ridge : {0.1, 0.5, 1.0, 2.0, 4.0, 8.0})
    least = std::min(least, completion_error(complete_matrix(observed, 5, {.ridge = ridge}), truth));
  CHECK(completion_error(complete_matrix(observed, 5), truth) < 1.03 * least);
  CHECK(complete_matrix(hide(noise, 0.15, Random(3)).observed, 5).report.status == Status::assumption_violated);
}

TEST_CASE("One-bit entries give their log-odds", "[.large]") {
  const Matrix<double> truth = gaussian_product(500, 500, 3, Random(1));
  Random random(2);
  const Matrix<double> signs =
      truth.unaryExpr([&](double odds) { return random.uniform() * (1 + std::exp(-odds)) < 1 ? 1.0 : -1.0; });
  CHECK(completion_error(complete_one_bit(hide(signs, 0.3, Random(3)).observed, 3), truth) < 0.35);
  CHECK_REJECTS("must hold only 1 and -1", complete_one_bit(truth, 3));
}

TEST_CASE("With every entry seen, the nuclear norm shrinks the singular values") {
  const Matrix<double> x{{3, 0, 0}, {0, 0, -5}, {0, 0.5, 0}, {0, 0, 0}};
  const CompletedMatrix<double> model = complete_nuclear(x, 1, {.tolerance = 1e-10});
  CHECK(completion_error(model, Matrix<double>{{2, 0, 0}, {0, 0, -4}, {0, 0, 0}, {0, 0, 0}}) < 1e-6);
  CHECK(model.report.status == Status::converged);
  CHECK(complete_rows(complete_nuclear(x, 6), x).predict(0, 0) == 0);
}

TEST_CASE("Stored zeros are observations, empty rows are harmless, and new rows need no refit") {
  Matrix<double> truth = gaussian_product(14, 10, 1, Random(1));
  truth.col(2).setZero();
  SparseMatrix<float> observed(14, 11);
  for (Index e = 0; e < 120; ++e) {
    if (e % 7 != 0) observed.insert(e / 10, e % 10) = static_cast<float>(truth(e));
  }
  const auto fit = [&](int threads) { return complete_matrix(observed, 1, {.ridge = 0, .run = {.threads = threads}}); };
  const CompletedMatrix<float> model = fit(1);
  CHECK(completion_error(model, truth.topRows(12)) < 1e-5);
  CHECK(std::abs(model.predict(13, 0) - truth.col(0).head(12).mean()) < 1e-5);
  CHECK(std::abs(model.predict(0, 10) - truth.row(0).mean()) < 1e-5);
  CHECK(max_difference(model.row_factors, fit(3).row_factors) == 0);

  Matrix<double> fresh = Matrix<double>::Constant(2, 11, not_a_number);
  fresh.leftCols(2) = truth.bottomLeftCorner(2, 2);
  CHECK(completion_error(complete_rows(model, fresh), truth.bottomRows(2)) < 1e-4);
  const std::vector<Index> order = top_indices(truth.row(0), 3);
  CHECK(top_columns(model, 0, 2, {order[0], 10}) == std::vector{order[1], order[2]});
}

TEST_CASE("complete_matrix refuses bad input, and copes with almost none") {
  Matrix<double> x = Matrix<double>::Constant(4, 3, not_a_number);
  CHECK_REJECTS("no entry is observed", complete_matrix(x, 1));
  x(1, 1) = 2;
  CHECK(std::abs(complete_matrix(x, 2).predict(1, 1) - 2) < 1e-6);
  CHECK_REJECTS("rank is 4", complete_matrix(x, 4));
  CHECK_REJECTS("ridge is -1", complete_matrix(x, 1, {.ridge = -1}));
  CHECK_REJECTS("is outside", complete_matrix(x, 1).predict(4, 0));
  CHECK(complete_matrix(x, 1, {.run = {.progress = [](const Progress&) { return false; }}}).report.status ==
        Status::cancelled);
  x(3, 0) = 1;
  CHECK(complete_matrix(x, 1, {.ridge = 0}).report.message.find("2 blocks") != std::string::npos);
  x(0, 2) = HUGE_VAL;
  CHECK_REJECTS("observed(0, 2) is inf", complete_matrix(x, 1));
}

TEST_CASE("MovieLens's held-out ratings are predicted", "[.data]") {
  const Matrix<double> training = read_csv<double>(data_file("ratings/movielens_small_train.csv"));
  const Matrix<double> test = read_csv<double>(data_file("ratings/movielens_small_test.csv"));
  const auto size = [&](Index j) {
    return 1 + std::lround(std::max(training.col(j).maxCoeff(), test.col(j).maxCoeff()));
  };
  Matrix<double> ratings = Matrix<double>::Constant(size(0), size(1), not_a_number);
  for (const auto& row : training.rowwise()) ratings(std::lround(row[0]), std::lround(row[1])) = row[2];
  for (const auto& [rank, allowed] : {std::pair{10, 0.850}, {30, 0.845}}) {
    const CompletedMatrix<double> model = complete_matrix(ratings, rank);
    double squares = 0;
    for (const auto& row : test.rowwise())
      squares += std::pow(model.predict(std::lround(row[0]), std::lround(row[1])) - row[2], 2);
    CHECK(std::sqrt(squares / static_cast<double>(test.rows())) <= allowed);
    CHECK(model.report.status == Status::converged);
  }
}

TEST_CASE("Columns in any units and with any offsets are completed, for new rows too", "[.large]") {
  int right = 0;
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed, 23);
    const Matrix<double> standard = detail::multiply(random.normal_matrix(300, 3), random.normal_matrix(3, 30));
    const RowVector<double> units = (3 * random.normal_matrix(1, 30)).array().exp();
    const RowVector<double> offsets = 50 * random.normal_matrix(1, 30);
    Matrix<double> observed =
        (standard.rowwise() + offsets + 0.02 * random.normal_matrix(300, 30)) * units.asDiagonal();
    for (double& value : observed.reshaped()) value = random.uniform() < 0.5 ? value : not_a_number;
    const auto error = [&](const CompletedMatrix<double>& model, Index first) {
      const Index n = model.row_factors.rows();
      const auto miss = [&](Index i, Index j) {
        return model.predict(i, j) / units[j] - offsets[j] - standard(first + i, j);
      };
      return Matrix<double>(Matrix<double>::NullaryExpr(n, 30, miss)).norm() / std::sqrt(30 * static_cast<double>(n));
    };
    const CompletedMatrix<double> model = complete_matrix(observed.topRows(250), 3);
    right += int{model.report.status == Status::converged && error(model, 0) < 0.04 &&
                 error(complete_rows(model, observed.bottomRows(50)), 250) < 0.04};
  }
  CHECK(right >= 19);
}

}  // namespace
}  // namespace latent

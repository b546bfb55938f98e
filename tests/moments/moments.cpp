#include <latent/core/detail/pick_rows.hpp>
#include <latent/linalg.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/moments.hpp>
#include <latent/tensor.hpp>
#include <latent/tensor/detail/split_columns.hpp>
#include <latent/tensor/tensor_power.hpp>

#include "moments/problems.hpp"
#include "support/testing.hpp"

namespace latent {
namespace {

/// The weighted mean of the rows' outer powers, by its definition.
Vector<double> plain_moment(const Matrix<double>& x, const Vector<double>& weights, Index order) {
  Matrix<double> powers = weights.transpose() / weights.sum();
  for (Index p = 0; p < order; ++p) powers = khatri_rao<double>(powers, x.transpose());
  return powers.rowwise().sum();
}

TEST_CASE("Accumulators give the moments of all their rows, however those are split, weighted or shifted") {
  Random random(1);
  const Matrix<double> x = random.normal_matrix(700, 3).array().exp();
  const Vector<double> weights = random.normal_matrix(700, 1).cwiseMax(0);
  const RowVector<double> mean = plain_moment(x, weights, 1);
  for (const double shift : {0.0, 1e6}) {
    const Matrix<double> shifted = x.array() + shift;
    MomentAccumulator first(3);
    MomentAccumulator second(3);
    first.add(shifted.topRows(0));
    first.add(shifted.topRows(10), weights.head(10));
    second.add(Eigen::MatrixXd(shifted.bottomRows(690)), weights.tail(690));
    first.merge(second);
    CHECK(std::abs(first.weight() - weights.sum()) < 1e-10);
    CHECK(max_difference(first.mean(), mean.array() + shift) < 1e-9);
    for (const Index order : {2, 3, 4}) {
      CHECK(max_difference(first.central_moment(order).values(), plain_moment(x.rowwise() - mean, weights, order)) <
            1e-6);
      if (shift == 0) CHECK(max_difference(first.raw_moment(order).values(), plain_moment(x, weights, order)) < 1e-9);
    }
  }
}

TEST_CASE("The fourth cumulant of independent coins is diagonal") {
  MomentAccumulator coins(2);
  coins.add(Matrix<double>{{1, 2}, {1, -2}, {-1, 2}, {-1, -2}});
  Tensor<double> expected({2, 2, 2, 2});
  expected(0, 0, 0, 0) = -2;
  expected(1, 1, 1, 1) = -32;
  CHECK(max_difference(coins.cumulant(4).values(), expected.values()) < 1e-12);

  CHECK_REJECTS("dimension is 64, but must be between 1 and 63", MomentAccumulator(64));
  CHECK_REJECTS("the order is 3", MomentAccumulator(2, 2).central_moment(3));
  CHECK_REJECTS("differ in dimension or order", coins.merge(MomentAccumulator(3)));
  CHECK_REJECTS("X(0, 1) is nan", coins.add(Matrix<double>{{1, not_a_number}}));
  CHECK_REJECTS("weights(0, 0) is -1", coins.add(Matrix<double>{{1, 1}}, Vector<double>{{-1}}));
}

TEST_CASE("An implicit moment acts as the explicit one does") {
  Random random(2);
  const Matrix<double> x = random.normal_matrix(300, 4).array().exp();
  const Matrix<double> map = random.normal_matrix(4, 3);
  const Matrix<double> u = random.normal_matrix(3, 2);
  MomentAccumulator moments(3);
  moments.add(detail::multiply(x, map));
  const auto check = [&](const Tensor<double>& t, MomentKind kind) {
    const auto source = rows_of(x);
    const ImplicitMoment implicit(source, map, {.order = t.order(), .kind = kind});
    const Matrix<double> expected = mttkrp(t, detail::Factors(t.order(), u), 0);
    CHECK(max_difference(ImplicitMoment(x, map, {.order = t.order(), .kind = kind}).apply(u), expected) <
          1e-10 * expected.norm());
    CHECK(implicit.apply(u).isApprox(expected, 1e-10));
  };
  check(moments.raw_moment(3), MomentKind::raw);
  check(moments.central_moment(4), MomentKind::central);
  check(moments.cumulant(4), MomentKind::cumulant);

  // Rows that are three points have those for their components.
  const Matrix<double> points = x.topRows(3);
  const Vector<double> shares{{0.2, 0.3, 0.5}};
  const auto whitening = whiten(detail::multiply(points.transpose(), Matrix<double>(shares.asDiagonal() * points)), 3);
  const auto found = unwhiten(tensor_power(ImplicitMoment(points, whitening.map, {.weights = shares}), 3), whitening);
  CHECK(max_difference(found.components, points) < 1e-7);
}

/// A fine grid, weighted by two Gaussians' density, has their moments.
std::vector<PearsonRoot> roots_of(const PearsonRoot& truth) {
  const Vector<double> grid = Vector<double>::LinSpaced(600, -30, 30);
  Vector<double> density = Vector<double>::Zero(600);
  for (const int j : {0, 1}) {
    density.array() += truth.weights[j] / truth.deviations[j] *
                       (-((grid.array() - truth.means[j]) / truth.deviations[j]).square() / 2).exp();
  }
  return pearson_roots(grid, 1e3 * density);
}

TEST_CASE("Pearson's first root is the true mixture") {
  for (const PearsonRoot& truth :
       {PearsonRoot{{0.3, 0.7}, {-1, 2}, {1.5, 0.8}}, PearsonRoot{{0.5, 0.5}, {-2, 2}, {1, 1}},
        PearsonRoot{{0.9, 0.1}, {0, 1}, {1, 2}}, PearsonRoot{{0.6, 0.4}, {1, 1}, {1, 2}}}) {
    const std::vector<PearsonRoot> roots = roots_of(truth);
    REQUIRE(!roots.empty());
    for (const int j : {0, 1}) {
      CHECK(std::abs(roots[0].weights[j] - truth.weights[j]) < 1e-6);
      CHECK(std::abs(roots[0].means[j] - truth.means[j]) < 1e-6);
      CHECK(std::abs(roots[0].deviations[j] - truth.deviations[j]) < 1e-6);
    }
  }
  CHECK(pearson_roots(Vector<double>::Constant(5, 0.1)).empty());
  CHECK_REJECTS("x has 2 columns", pearson_roots(Matrix<double>::Ones(5, 2)));
}

TEST_CASE("Views give a mixture exactly from its exact moments, also with more components than a view's size") {
  for (const auto& [views, k] : {std::pair<Index, Index>{3, 2}, {6, 4}}) {
    // Each view is a coin. The rows are all outcomes, weighted by their probabilities.
    Random random(3);
    const Matrix<double> heads = 1 / (1 + (1.5 * random.normal_matrix(k, views)).array().exp());
    const Vector<double> shares = random.dirichlet(k, 10);
    const Matrix<double> outcomes = detail::all_indices(Shape(views, 2)).cast<double>();
    Vector<double> chances = Vector<double>::Zero(outcomes.rows());
    for (Index i = 0; i < outcomes.rows(); ++i) {
      for (Index j = 0; j < k; ++j)
        chances[i] += shares[j] * (1 - (outcomes.row(i) - heads.row(j)).array().abs()).prod();
    }
    const auto model = fit_multiview_mixture(outcomes, std::vector<Index>(views, 1), k, {.weights = 1e6 * chances});
    CHECK(model.report.status == Status::converged);
    CHECK(mean_error(heads, model.means) < 1e-6);
    CHECK(mean_error(shares, model.weights) < 1e-6);
    CHECK(mean_error(heads.array() * (1 - heads.array()), model.variances) < 1e-6);
    if (views == 3)
      CHECK(fit_multiview_mixture(outcomes, {1, 1, 1}, 3, {.weights = 1e6 * chances}).report.status ==
            Status::assumption_violated);
  }
  CHECK(fit_multiview_mixture(Random(1).normal_matrix(500, 6), {2, 2, 2}, 2).report.status ==
        Status::assumption_violated);
  CHECK_REJECTS("there are 2 views", fit_multiview_mixture(Matrix<double>::Ones(9, 2), {1, 1}, 2));
  CHECK_REJECTS("X has 4 columns, but must have 3", fit_multiview_mixture(Matrix<double>::Ones(9, 4), {1, 1, 1}, 2));
}

}  // namespace
}  // namespace latent

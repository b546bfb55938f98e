#include <latent/core/detail/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/metrics.hpp>
#include <numeric>

#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("The best assignment is as cheap as the best of all permutations") {
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const Index n = 1 + random.below(5);
    const Index m = n + random.below(3);
    const Matrix<double> costs = (3 * random.normal_matrix(n, m)).array().round();
    const auto total = [&](const std::vector<Index>& columns) {
      double sum = 0;
      for (Index i = 0; i < n; ++i) sum += costs(i, columns[i]);
      return sum;
    };
    std::vector<Index> order(m);
    std::iota(order.begin(), order.end(), 0);
    double least = total(order);
    while (std::next_permutation(order.begin(), order.end())) least = std::min(least, total(order));

    const std::vector<Index> found = best_assignment(costs);
    CHECK(total(found) == least);
    CHECK_NOTHROW(detail::check_distinct("columns", found, m));
  }
}

TEST_CASE("Rows are matched by angle or by total variation") {
  const Matrix<double> truth{{1, 0}, {0, 1}};
  const Matching angles = match_rows(truth, Matrix<double>{{0, 7}, {2, 2}}, Distance::angle);
  CHECK(angles.rows == std::vector<Index>{1, 0});
  CHECK(max_difference(angles.distances, Eigen::Vector2d(45, 0)) < 1e-12);
  const Matching moved = match_rows(truth, Matrix<double>{{0.75, 0.25}, {0.5, 0.5}}, Distance::total_variation);
  CHECK(max_difference(moved.distances, Eigen::Vector2d(0.25, 0.5)) == 0);
}

TEST_CASE("The adjusted Rand index ignores names, and counts pairs") {
  CHECK(adjusted_rand_index({0, 0, 1, 1}, {7, 7, 3, 3}) == 1);
  // 1 pair is together in both, of 2 and 1, and 1/3 is expected.
  CHECK(std::abs(adjusted_rand_index({0, 0, 1, 1}, {0, 0, 1, 2}) - 4.0 / 7) < 1e-15);
  CHECK_REJECTS("must have as many", adjusted_rand_index({0}, {}));
}

}  // namespace
}  // namespace latent

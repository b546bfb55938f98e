#include <latent/linalg/detail/gemm.hpp>
#include <latent/metrics.hpp>
#include <latent/nmf.hpp>
#include <latent/synthetic/planted_separable.hpp>

#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("Every search finds the pure rows of noiseless data, dense or sparse") {
  for (int seed = 0; seed < 10; ++seed) {
    const auto planted = planted_separable({.rows = 80, .columns = 12, .components = 1 + seed, .seed = seed});
    const Index k = planted.components.rows();
    if (k == 1) continue;
    const SparseMatrix<double> sparse = planted.data.sparseView();
    for (const Vertices<double>& found :
         {successive_projection(planted.data, k), successive_projection(planted.data, k, {.affine = true}),
          snpa(planted.data, k), successive_projection(sparse, k, {.affine = true}), snpa(sparse, k)}) {
      CHECK(std::ranges::is_permutation(found.anchors, planted.anchors));
      CHECK(max_difference(found.vertices, planted.data(found.anchors, Eigen::seqN(0, 12))) == 0);
      CHECK(found.report.status == Status::converged);
    }
  }
}

TEST_CASE("The affine search finds a triangle in a plane, wherever its origin") {
  const auto planted = planted_separable({.rows = 60, .columns = 2, .components = 3, .seed = 4});
  const Matrix<double> shifted = planted.data.array() + 1e6;
  CHECK(std::ranges::is_permutation(successive_projection(shifted, 3, {.affine = true}).anchors, planted.anchors));
  CHECK_REJECTS("k is 3", successive_projection(shifted, 3));
}

TEST_CASE("SNPA finds dependent vertices, which successive projection cannot") {
  const Matrix<double> square{{1, 0, 1, 0, 0}, {1, 0, 0, 1, 0}, {0, 1, 1, 0, 0}, {0, 1, 0, 1, 0}};
  const auto planted = planted_separable({.rows = 50, .components = 4});
  const Matrix<double> x = detail::multiply(planted.weights, square);
  const Vertices<double> found = snpa(x, 4);
  CHECK(std::ranges::is_permutation(found.anchors, planted.anchors));
  CHECK(found.report.status == Status::converged);
  CHECK(snpa(x, 5).report.status == Status::assumption_violated);

  const Report projected = successive_projection(x, 4).report;
  CHECK(projected.status == Status::assumption_violated);
  CHECK(projected.iterations == 3);
}

TEST_CASE("Smoothing averages the noise away when many rows are nearly pure") {
  const auto planted = planted_separable({.rows = 1000, .concentration = 0.05, .noise = 0.05});
  const auto error = [&](Index smoothing) {
    const Matrix<double> found = successive_projection(planted.data, 5, {.smoothing = smoothing}).vertices;
    return match_rows(planted.components, found, Distance::angle).distances.mean();
  };
  CHECK(error(40) < error(1) / 3);
}

TEST_CASE("Known vertices come first") {
  const auto planted = planted_separable();
  const Vertices<double> found = successive_projection(planted.data, 5, {.known = {planted.anchors[3]}});
  CHECK(found.anchors[0] == planted.anchors[3]);
  CHECK(std::ranges::is_permutation(found.anchors, planted.anchors));
  CHECK_REJECTS("known holds 500", successive_projection(planted.data, 5, {.known = {500}}));
  CHECK_REJECTS("noise has 2", successive_projection(planted.data, 5, {.noise = Vector<double>::Ones(2)}));
}

}  // namespace
}  // namespace latent

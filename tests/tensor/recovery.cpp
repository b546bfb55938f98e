#include <latent/io/npy.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/tensor/detail/split_columns.hpp>

#include "tensor/fixtures.hpp"

#ifdef LATENT_TEST_ZLIB
#include "support/gunzip.hpp"
#endif

namespace latent {
namespace {

/// Of 20 seeds, those on which every component is found and the report says that all is well.
int successes(PlantedCpOptions problem) {
  int count = 0;
  for (problem.seed = 100; problem.seed < 120; ++problem.seed) {
    const auto planted = planted_cp(problem);
    const auto model = problem.symmetric ? as_cp(fit_symmetric_cp(planted.tensor, problem.rank), planted.tensor.order())
                                         : fit_cp(planted.tensor, problem.rank);
    count +=
        static_cast<int>(model.report.status == Status::converged && worst_congruence(planted.factors, model) > 0.99);
  }
  return count;
}

TEST_CASE("Hard planted tensors are recovered on at least 19 of 20 seeds", "[.large]") {
  CHECK(successes({.shape = {50, 50, 50}, .rank = 10, .cosine = 0.9, .noise = 0.001}) >= 19);
  CHECK(successes({.shape = {50, 50, 50}, .rank = 20, .weight_ratio = 100, .noise = 0.001}) >= 19);
  CHECK(successes({.shape = {50, 50, 50}, .rank = 40, .noise = 0.01}) >= 19);
  CHECK(successes({.shape = {20, 20, 20, 20}, .rank = 100, .symmetric = true, .noise = 0.01}) >= 19);
  CHECK(successes({.shape = {10, 10, 10}, .rank = 20, .noise = 0.001}) >= 19);
}

TEST_CASE("The power method's error is at the level of the noise", "[.large]") {
  for (std::int64_t seed = 0; seed < 20; ++seed) {
    const auto planted = planted_cp({.shape = {30, 30, 30},
                                     .rank = 30,
                                     .symmetric = true,
                                     .cosine = 0,
                                     .weight_ratio = 2,
                                     .noise = 0.05,
                                     .seed = seed});
    const auto model = tensor_power(planted.tensor, 30);
    CHECK(model.report.status == Status::converged);
    CHECK(worst_distance(planted, model) <= 0.025);
  }
}

TEST_CASE("Rank 150 in dimension 20 is exact", "[.large]") {
  const auto planted = planted_cp({.shape = {20, 20, 20, 20}, .rank = 150, .symmetric = true});
  const auto model = fit_symmetric_cp(planted.tensor, 150);
  CHECK(model.report.status == Status::converged);
  CHECK(model.report.start == CpStart::subspace_power);
  CHECK(worst_distance(planted, model) < 1e-8);
}

TEST_CASE("Positive components are found from a tenth of the entries", "[.large]") {
  for (std::int64_t seed = 0; seed < 10; ++seed) {
    auto planted = planted_cp({.shape = {30, 30, 30}, .rank = 3, .nonnegative = true, .noise = 0.01, .seed = seed});
    Random random(seed, 9);
    for (double& entry : planted.tensor.values()) entry = random.uniform() < 0.9 ? not_a_number : entry;
    CHECK(worst_congruence(planted.factors, fit_cp(planted.tensor, 3, {.missing = {.nan = true}})) > 0.99);
  }
}

TEST_CASE("A large sparse tensor is decomposed without forming it", "[.large]") {
  constexpr Index size = 20000;
  Random random(1);
  detail::Factors truth(3, Matrix<double>::Zero(size, 6));
  Matrix<Index> indices(6 * 8000, 3);
  Vector<double> values(indices.rows());
  const Matrix<Index> grid = detail::all_indices({20, 20, 20});
  for (Index r = 0; r < 6; ++r) {
    const Index first = 5 * r + (r % 2) * 19000;  // two far groups of overlapping components
    for (Matrix<double>& factor : truth) factor.col(r).segment(first, 20) = random.normal_matrix(20, 1);
    indices.middleRows(r * 8000, 8000) = grid.array() + first;
    for (Index e = r * 8000; e < (r + 1) * 8000; ++e)
      values[e] = truth[0](indices(e, 0), r) * truth[1](indices(e, 1), r) * truth[2](indices(e, 2), r);
  }
  const auto model = fit_cp(SparseTensor<double>({size, size, size}, indices, values), 6);
  CHECK(model.report.status == Status::converged);
  CHECK(match_components(truth, model.factors).distances.maxCoeff() < 1e-8);
}

TEST_CASE("Tensor fits give the same bits at any thread count", "[.large]") {
  Tensor<double> t = planted_cp({.shape = {600, 30, 25}, .rank = 4, .nonnegative = true, .noise = 0.1}).tensor;
  const auto check = [](const auto& tensor, CpOptions options) {
    options.run.threads = 1;
    const auto one = fit_cp(tensor, 4, options);
    options.run.threads = 3;
    CHECK(fit_cp(tensor, 4, options).factors == one.factors);
  };
  check(t, {});
  check(sparse_copy(t), {.nonnegative = true});
  t(5, 5, 5) = not_a_number;
  check(t, {.missing = {.nan = true}});
}

TEST_CASE("The amino acids are found from every seed, and without their scatter band", "[.data]") {
  const Tensor<double> amino = read_npy_tensor<double>(data_file("tensors/amino.npy"));
  for (std::int64_t seed = 0; seed < 20; ++seed) {
    const auto model = fit_cp(amino, 3, {.run = {.seed = seed}});
    CHECK(model.report.status == Status::converged);
    CHECK(std::abs(model.report.residual - 0.0250485) < 1e-7);
  }
  CHECK(compare_ranks(amino, 5).suggested == 3);

  Tensor<double> cut = amino;
  const Matrix<Index> indices = detail::all_indices(amino.shape());
  for (Index e = 0; e < cut.size(); ++e) {
    const Index emission = 250 + indices(e, 1);
    const Index excitation = 240 + indices(e, 2);
    if (std::abs(emission - excitation) <= 15) cut.data()[e] = not_a_number;
  }
  for (const bool nonnegative : {false, true}) {
    const auto model = fit_cp(cut, 3, {.nonnegative = nonnegative, .missing = {.nan = true}});
    CHECK(model.report.status == Status::converged);
    CHECK(worst_congruence(fit_cp(amino, 3).factors, model) > 0.99);
  }
}

TEST_CASE("A tensor is recovered from a twentieth of its entries", "[.large]") {
  int right = 0;
  for (int seed = 0; seed < 20; ++seed) {
    auto planted = planted_cp({.shape = {24, 22, 25}, .rank = 3, .seed = seed});
    Random random(seed, 23);
    for (Index e = 0; e < planted.tensor.size(); ++e) {
      if (random.uniform() > 0.055) planted.tensor.data()[e] = not_a_number;
    }
    const auto model = fit_cp(planted.tensor, 3, {.missing = {.nan = true}});
    right += int{model.report.status == Status::converged && worst_congruence(planted.factors, model) > 0.9999};
  }
  CHECK(right >= 19);
}

#ifdef LATENT_TEST_ZLIB
TEST_CASE("The kinetic tensor, whose mean dwarfs the rest, gets a rank from 3 to 5", "[.data]") {
  std::stringstream file = gunzipped(data_file("tensors/kinetic.npy.gz"));
  const RankComparison ranks = compare_ranks(read_npy_tensor<double>(file), 6, {.missing = {.nan = true}});
  CHECK(ranks.suggested >= 3);
  CHECK(ranks.suggested <= 5);
}
#endif

}  // namespace
}  // namespace latent

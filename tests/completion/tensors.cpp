#include "completion/problems.hpp"
#include "support/testing.hpp"

namespace latent {
namespace {

TEST_CASE("Tensors are recovered from far fewer entries than an unfolding needs", "[.large]") {
  for (const auto& [side, order, entries, mean] : {std::array{100, 3, 5000, 0}, {50, 4, 20000, 0}, {100, 4, 5000, 1}}) {
    int recovered = 0;
    for (int seed = 100; seed < 110; ++seed) {
      const SampledTensor sample(side, order, entries, mean, seed);
      const CpModel<double> model = complete_tensor(sample.observed, 3);
      recovered += int{sample.error(model) < 1e-3};
      CHECK((sample.error(model) < 1e-3) == (model.report.status == Status::converged));
    }
    INFO(side << "^" << order);
    CHECK(recovered >= 9);
  }
}

TEST_CASE("Noise is withstood, and too few entries are noticed", "[.large]") {
  const SampledTensor noisy(50, 3, 8000, 0, 1, 0.2);
  const CpModel<double> model = complete_tensor(noisy.observed, 3);
  CHECK(noisy.error(model) < 0.05);
  CHECK(model.report.status == Status::converged);
  CHECK(complete_tensor(SampledTensor(50, 3, 500, 0, 1).observed, 3).report.status == Status::assumption_violated);
}

TEST_CASE("A small tensor is completed, and bad input is refused") {
  const Matrix<Index> indices{{0, 0, 0}, {0, 0, 1}, {0, 1, 0}, {0, 1, 1}, {1, 0, 0}, {1, 0, 1}, {1, 1, 0}};
  const SparseTensor<double> observed({2, 2, 2}, indices, Vector<double>{{1, 2, 3, 6, 5, 10, 15}});
  const CpModel<double> model = complete_tensor(observed, 1, {.starts = 2});
  CHECK(std::abs(model.weights[0] * model.factors[0](1, 0) * model.factors[1](1, 0) * model.factors[2](1, 0) - 30) <
        1e-6);
  CHECK_REJECTS("rank is 0", complete_tensor(observed, 0));
  CHECK_REJECTS("order is 2",
                complete_tensor(SparseTensor<double>({2, 2}, Matrix<Index>{{0, 0}}, Vector<double>{{1}}), 1));
}

}  // namespace
}  // namespace latent

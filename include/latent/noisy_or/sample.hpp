#pragma once

#include <algorithm>
#include <cstdint>
#include <latent/core/random.hpp>
#include <latent/core/run.hpp>
#include <latent/noisy_or/model.hpp>
#include <limits>
#include <vector>

namespace latent {

/// A row for each case, with a 1 for each cause that is on and each finding that is present.
template <Real S>
struct SampledCases {
  SparseMatrix<S> causes = {};
  SparseMatrix<S> findings = {};
};

/// Independent cases, by ancestral sampling. A longer sample with the same seed starts with the same cases.
template <Real S>
SampledCases<S> sample(const NoisyOr<S>& net, Index count, const Run& run = {}) {
  net.check();
  detail::check_between("count", count, 0, std::numeric_limits<int>::max() - 1, "the limit");
  SampledCases<S> cases{{count, net.causes()}, {count, net.findings()}};
  std::vector<std::uint8_t> present(net.findings());
  for (Index row = 0; row < count; ++row) {
    detail::require(std::max(cases.causes.data().size() + net.causes(), cases.findings.data().size() + net.findings()) <
                        Index{1} << 30,
                    "the cases have over 2^30 ones, but must have fewer; sample them in parts");
    Random random(run.seed, row);
    cases.causes.startVec(row);
    cases.findings.startVec(row);
    for (Index i = 0; i < net.findings(); ++i) present[i] = random.uniform() < net.leaks[i];
    for (Index j = 0; j < net.causes(); ++j) {
      if (random.uniform() >= net.priors[j]) continue;
      cases.causes.insertBack(row, j) = 1;
      const auto [children, weights, size] = net.edges(j);
      for (Index e = 0; e < size; ++e) present[children[e]] |= random.uniform() < weights[e];
    }
    for (Index i = 0; i < net.findings(); ++i) {
      if (present[i] != 0) cases.findings.insertBack(row, i) = 1;
    }
  }
  cases.causes.finalize();
  cases.findings.finalize();
  return cases;
}

}  // namespace latent

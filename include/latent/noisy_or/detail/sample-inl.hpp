#pragma once

#include <algorithm>
#include <cstdint>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/random.hpp>
#include <latent/noisy_or/model.hpp>
#include <latent/noisy_or/sample.hpp>
#include <limits>
#include <vector>

namespace latent {

template <Real S>
SampledCases<S> sample(const NoisyOr<S>& net, Index count, const Run& run) {
  net.check();
  detail::check_between("count", count, 0, std::numeric_limits<int>::max() - 1, "the limit");
  SampledCases<S> cases{{count, net.causes()}, {count, net.findings()}};
  std::vector<std::uint8_t> present(net.findings());
  for (Index row = 0; row < count; ++row) {
    require(std::max(cases.causes.data().size() + net.causes(), cases.findings.data().size() + net.findings()) <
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
LATENT_INSTANTIATE_OVERLOAD(sample, SampledCases<S>(const NoisyOr<S>&, Index, const Run&));

}  // namespace latent

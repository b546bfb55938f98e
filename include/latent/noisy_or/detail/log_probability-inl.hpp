#pragma once

#include <cmath>
#include <latent/core/detail/linkage.hpp>
#include <latent/noisy_or/detail/reduce.hpp>
#include <latent/noisy_or/log_probability.hpp>
#include <latent/noisy_or/model.hpp>
#include <vector>

namespace latent {

template <Real S>
double log_probability(const NoisyOr<S>& net, const std::vector<Index>& active, const Evidence& evidence) {
  using detail::Known;
  net.check();
  const auto on = detail::known_states(active, {}, net.causes(), true);
  const auto causes = detail::known_states(evidence.on, evidence.off, net.causes(), true);
  const auto findings = detail::known_states(evidence.positive, evidence.negative, net.findings(), false);
  std::vector<double> log_absence(net.findings());
  double sum = 0;
  for (Index j = 0; j < net.causes(); ++j) {
    const bool is_on = on[j] == Known::yes;
    if (causes[j] == (is_on ? Known::no : Known::yes)) return -HUGE_VAL;
    sum += is_on ? std::log(double{net.priors[j]}) : std::log1p(-double{net.priors[j]});
    const auto [children, weights, size] = net.edges(j);
    for (Index e = 0; e < size && is_on; ++e) log_absence[children[e]] += std::log1p(-double{weights[e]});
  }
  for (Index i = 0; i < net.findings(); ++i) {
    log_absence[i] += std::log1p(-double{net.leaks[i]});
    if (findings[i] == Known::yes) sum += std::log(-std::expm1(log_absence[i]));
    if (findings[i] == Known::no) sum += log_absence[i];
  }
  return sum;
}
LATENT_INSTANTIATE(log_probability);

}  // namespace latent

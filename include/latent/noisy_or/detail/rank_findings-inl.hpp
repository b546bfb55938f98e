#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/noisy_or/detail/reduce.hpp>
#include <latent/noisy_or/model.hpp>
#include <latent/noisy_or/rank_findings.hpp>
#include <numbers>
#include <vector>

namespace latent {

namespace detail {

inline double binary_entropy(double p) {
  return 0 < p && p < 1 ? -(p * std::log(p) + (1 - p) * std::log1p(-p)) / std::numbers::ln2 : 0;
}

}  // namespace detail

template <Real S>
std::vector<NextFinding> rank_findings(const NoisyOr<S>& net, const Evidence& evidence,
                                       const SparseMatrix<S>& samples) {
  net.check();
  require(samples.rows() > 0, "there are no samples, but must be; set GibbsOptions::samples");
  detail::check_columns("samples", samples.cols(), "the causes", net.causes());
  const auto known = detail::known_states(evidence.positive, evidence.negative, net.findings(), false);
  const Vector<double> leaks = net.leaks.template cast<double>();
  const double share = 1 / static_cast<double>(samples.rows());
  // These start as if no cause were ever on.
  Vector<double> presence = leaks;
  Vector<double> noise = leaks.unaryExpr(&detail::binary_entropy);
  Vector<double> given = leaks;
  std::vector<Index> touched;
  for (Index row = 0; row < samples.rows(); ++row, touched.clear()) {
    for (typename SparseMatrix<S>::InnerIterator cause(samples, row); cause; ++cause) {
      const auto [children, weights, size] = net.edges(cause.col());
      for (Index e = 0; e < size; ++e) given[children[e]] = detail::either(given[children[e]], weights[e]);
      touched.insert(touched.end(), children, children + size);
    }
    for (const Index i : touched) {
      presence[i] += share * (given[i] - leaks[i]);
      noise[i] += share * (detail::binary_entropy(given[i]) - detail::binary_entropy(leaks[i]));
      given[i] = leaks[i];
    }
  }
  const Vector<double> information = (presence.unaryExpr(&detail::binary_entropy) - noise).cwiseMax(0);
  std::vector<NextFinding> ranked;
  for (const Index i : top_indices(information, net.findings())) {
    if (known[i] == detail::Known::unknown) ranked.push_back({i, std::min(1.0, presence[i]), information[i]});
  }
  return ranked;
}
LATENT_INSTANTIATE(rank_findings);

}  // namespace latent

#pragma once

#include <latent/core/detail/pick_rows.hpp>
#include <latent/core/random.hpp>
#include <latent/noisy_or.hpp>
#include <latent/synthetic/planted_network.hpp>
#include <latent/tensor/detail/split_columns.hpp>

#include "support/testing.hpp"

namespace latent {

inline NoisyOr<double> planted_net(const PlantedNetworkOptions& options) {
  const auto [priors, leaks, weights] = planted_network(options);
  return {priors, leaks, weights};
}

inline Evidence first_positives(Index count) { return {.positive = detail::all_indices(count)}; }

/// One rare cause explains all the findings as well as several common ones do, with `each` findings apiece.
inline NoisyOr<double> rivals(Index common = 2, Index each = 4, double prior = 1e-3, double leak = 1e-4) {
  Matrix<double> weights = Matrix<double>::Zero(common + 1, common * each);
  for (Index i = 0; i < weights.cols(); ++i) weights(0, i) = weights(1 + i / each, i) = 0.8;
  Vector<double> priors = Vector<double>::Constant(common + 1, prior);
  priors[0] = std::pow(prior, common);
  return {priors, Vector<double>::Constant(weights.cols(), leak), weights};
}

/// A small network and evidence that it can produce, with weights of 1, leaks of 0 and priors of 0, 1 and 1e-12.
inline std::pair<NoisyOr<double>, Evidence> awkward_case(int seed) {
  NoisyOr<double> net =
      planted_net({.causes = 7, .findings = 9, .degree = 1 + seed % 5, .prior = 0.6, .leak = 0.3, .seed = seed});
  Random random(seed, -2);
  for (int change = 0; change < 3; ++change) {
    net.weights.valuePtr()[random.below(net.weights.nonZeros())] = 1;
    net.leaks[random.below(9)] = 0;
  }
  net.priors[random.below(7)] = std::array{0.0, 1.0, 1e-12}[seed % 3];
  const SampledCases<double> truth = sample(net, 1, {.seed = seed});
  Evidence evidence;
  for (const Index i : random.subset(8, 9))
    (truth.findings.coeff(0, i) > 0 ? evidence.positive : evidence.negative).push_back(i);
  for (const Index j : random.subset(seed % 2, 7))
    (truth.causes.coeff(0, j) > 0 ? evidence.on : evidence.off).push_back(j);
  return {net, evidence};
}

inline std::vector<Index> set_bits(Index set) {
  std::vector<Index> bits;
  for (Index j = 0; set >> j != 0; ++j) {
    if ((set >> j & 1) != 0) bits.push_back(j);
  }
  return bits;
}

/// The posterior of every set of causes, from the model's definition.
struct BruteForce {
  BruteForce(const NoisyOr<double>& net, const Evidence& evidence)
      : joint(Index{1} << net.causes()), marginals(Vector<double>::Zero(net.causes())) {
    const Matrix<double> weights = net.weights;
    for (Index set = 0; set < joint.size(); ++set) {
      double p = 1;
      Vector<double> absence = 1 - net.leaks.array();
      for (Index j = 0; j < net.causes(); ++j) p *= (set >> j & 1) != 0 ? net.priors[j] : 1 - net.priors[j];
      for (const Index j : set_bits(set)) {
        for (Index i = 0; i < absence.size(); ++i) absence[i] *= 1 - weights(j, i);
      }
      for (const Index i : evidence.positive) p *= 1 - absence[i];
      for (const Index i : evidence.negative) p *= absence[i];
      for (const Index j : evidence.on) p *= static_cast<double>(set >> j & 1);
      for (const Index j : evidence.off) p *= static_cast<double>(~set >> j & 1);
      joint[set] = p;
      for (const Index j : set_bits(set)) marginals[j] += p;
    }
    log_evidence = std::log(joint.sum());
    marginals /= joint.sum();
    joint /= joint.sum();
  }

  Vector<double> joint;
  Vector<double> marginals;
  double log_evidence = 0;
};

}  // namespace latent

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/least_on_log_scale.hpp>
#include <latent/linalg/detail/logistic.hpp>
#include <latent/noisy_or/detail/explanation.hpp>
#include <latent/noisy_or/detail/reduce.hpp>
#include <numeric>
#include <vector>

/// Jaakkola and Jordan's (1999) bounds on one positive finding. With x the sum of its leak's and active causes'
/// exposures, its log-probability f(x) = log(1 - e^-x) is concave. Each bound is linear in the causes, so it folds into
/// their priors as a negative finding does.
namespace latent::detail {

/// A constant, plus a slope for each of the finding's parents that is on.
struct Tilt {
  double constant = 0;
  std::vector<double> slopes = {};
};

/// A finding's leak and parents, as exposures.
struct Family {
  Family(const Wiring& wiring, Index finding) : leak(exposure_of(wiring.leaks[finding])) {
    for (const auto& [j, weight] : wiring.parents[finding]) {
      parents.push_back(j);
      exposures.push_back(exposure_of(weight));
    }
  }

  [[nodiscard]] Index size() const { return std::ssize(parents); }

  void add(const Tilt& tilt, double sign, Vector<double>& log_odds) const {
    for (Index p = 0; p < size(); ++p) log_odds[parents[p]] += sign * tilt.slopes[p];
  }

  /// The logarithm of the mean of e^tilt, for independent causes.
  [[nodiscard]] double log_mean(const Tilt& tilt, const Vector<double>& log_odds) const {
    double sum = tilt.constant;
    for (Index p = 0; p < size(); ++p)
      sum += softplus(log_odds[parents[p]] + tilt.slopes[p]) - softplus(log_odds[parents[p]]);
    return sum;
  }

  /// The same for the finding's true probability.
  [[nodiscard]] double log_presence(const Vector<double>& log_odds) const {
    double chance = -std::expm1(-leak);
    for (Index p = 0; p < size(); ++p)
      chance = either(chance, -logistic(log_odds[parents[p]]) * std::expm1(-exposures[p]));
    return std::log(chance);
  }

  double leak;
  std::vector<Index> parents;
  std::vector<double> exposures;
};

inline double log_presence_at(double exposure) { return std::log(-std::expm1(-exposure)); }

/// Above f: its tangent of slope xi. As a variant, no cause lifts it past 0, which f never reaches. Without that a
/// weight of 1 would leave no bound at all.
inline Tilt tangent(const Family& family, double xi) {
  Tilt tilt{xi * family.leak - xi * std::log1p(1 / xi) - std::log1p(xi), family.exposures};
  for (double& slope : tilt.slopes) slope = std::min(xi * slope, std::max(0.0, -tilt.constant));
  return tilt;
}

/// The tangent of least mean.
inline Tilt best_tangent(const Family& family, const Vector<double>& log_odds) {
  const auto log_mean = [&](double xi) { return family.log_mean(tangent(family, xi), log_odds); };
  return tangent(family, least_on_log_scale(log_mean, 1, {20, 1.82, 1.127, 1.024}, 4));
}

/// Below f, by Jensen's inequality: with probability q_p, parent p acts alone at 1 / q_p times its exposure.
inline Tilt jensen(const Family& family, const std::vector<double>& q) {
  Tilt tilt{log_presence_at(family.leak), q};
  for (Index p = 0; p < family.size(); ++p) {
    if (q[p] > 0) tilt.slopes[p] *= log_presence_at(family.leak + family.exposures[p] / q[p]) - tilt.constant;
  }
  return tilt;
}

/// The q that raises the bound's mean under these marginals, by fixed-point steps.
inline Tilt best_jensen(const Family& family, const Vector<double>& marginals) {
  std::vector<double> q(family.size(), 1 / static_cast<double>(family.size()));
  for (int step = 0; step < 30; ++step) {
    for (Index p = 0; p < family.size(); ++p) {
      const double alone = std::min(700.0, family.exposures[p] / q[p]);
      const double gain =
          log_presence_at(family.leak + alone) - log_presence_at(family.leak) - alone / std::expm1(family.leak + alone);
      q[p] = std::max(1e-300, q[p] * marginals[family.parents[p]] * gain);
    }
    const double total = std::accumulate(q.begin(), q.end(), 0.0);
    for (double& share : q) share /= total;
  }
  return jensen(family, q);
}

}  // namespace latent::detail

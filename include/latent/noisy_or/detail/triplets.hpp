#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/noisy_or/detail/absence_moments.hpp>
#include <latent/noisy_or/detail/estimate.hpp>

/// Three findings are singly coupled if one cause is a parent of all, and no other of any two. They are then three
/// views of a mixture of two, whose moments give that cause in closed form (Halpern, Sontag 2013).
namespace latent::detail {

using Triplet = std::array<Index, 3>;

/// A cause's prior p and its weights to a triplet. With u = w / (1 - p w), the findings' scaled absences have
/// covariances p (1 - p) u u and the third moment -p (1 - p) (1 - 2 p) u u u.
inline Cause solve_triplet(AbsenceMoments& moments, const Triplet& triplet) {
  const auto [a, b, c] = triplet;
  const auto covariance = [&](Index x, Index y) { return std::max(1e-12, std::expm1(moments.pmi(x, y))); };
  const std::array<double, 3> opposite{covariance(b, c), covariance(a, c), covariance(a, b)};
  const double all_three = std::expm1(moments.pmi_given(a, b, c) + moments.pmi(a, c) + moments.pmi(b, c));
  const double root = std::sqrt(opposite[0] * opposite[1] * opposite[2]);
  const double skew = (opposite[0] + opposite[1] + opposite[2] - all_three) / root;
  Cause cause{Estimate::inside((1 - skew / std::hypot(skew, 2.0)) / 2), RowVector<double>::Zero(moments.findings())};
  for (int k = 0; k < 3; ++k) {
    const double u = root / opposite[k] / std::sqrt(cause.prior * (1 - cause.prior));
    cause.weights[triplet[k]] = u / (1 + cause.prior * u);
  }
  return cause;
}

/// Its weight to any other finding x (Jernite, Halpern, Sontag 2013). Where x is absent the cause's odds are 1 - weight
/// times as large, and the covariance of two of the triplet shows by how much. Of the two priors that give that
/// covariance, the smaller is taken.
inline double weight_by_pair(AbsenceMoments& moments, const Cause& cause, Index a, Index b, Index x) {
  const double covariance = std::max(0.0, std::expm1(moments.pmi_given(a, b, x)));
  const double both = cause.weights[a] * cause.weights[b];
  const double middle = both + covariance * (cause.weights[a] + cause.weights[b]);
  const double discriminant = std::max(0.0, middle * middle - 4 * both * (1 + covariance) * covariance);
  const double prior = std::min(1 - Estimate::margin, 2 * covariance / (middle + std::sqrt(discriminant)));
  return 1 - prior / (1 - prior) * (1 - cause.prior) / cause.prior;
}

/// The median of the three pairs' answers.
inline double weight_by_triplet(AbsenceMoments& moments, const Cause& cause, const Triplet& triplet, Index x) {
  const auto [a, b, c] = triplet;
  if (x == a || x == b || x == c) return cause.weights[x];
  std::array<double, 3> answers{weight_by_pair(moments, cause, a, b, x), weight_by_pair(moments, cause, a, c, x),
                                weight_by_pair(moments, cause, b, c, x)};
  std::sort(answers.begin(), answers.end());
  return answers[1];
}

/// How many standard errors two findings' dependence is above zero, less what errors in the removed causes may explain.
inline double coupling(const AbsenceMoments& moments, Index a, Index b) {
  return moments.pmi(a, b) /
         (moments.pmi_error(a, b) + 0.02 * std::abs(moments.observed_pmi(a, b) - moments.pmi(a, b)));
}

/// A starting weight that EM can move away from in a few steps.
inline double starting_weight(double weight) { return std::clamp(weight, 0.01, 0.99); }

}  // namespace latent::detail

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <latent/core/errors.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/metrics/best_assignment.hpp>
#include <vector>

namespace latent {

struct ComponentMatching {
  /// For each true component, the found one that stands for it.
  std::vector<Index> components = {};
  /// The product over the modes of the absolute cosine between the two.
  Vector<double> congruences = {};
  /// The greatest distance over the modes between their unit columns, up to sign. It resolves what a cosine cannot.
  Vector<double> distances = {};
};

/// Pairs each true CP component with a different found one, at the greatest total congruence. Both are lists of
/// factors.
template <Real True, Real Found>
ComponentMatching match_components(const std::vector<Matrix<True>>& truth, const std::vector<Matrix<Found>>& found) {
  require(!truth.empty() && truth.size() == found.size(), "there are ", truth.size(), " true factors and ",
          found.size(), " found ones, but must be as many, and at least one");
  detail::Factors a;
  detail::Factors b;
  Matrix<double> congruences = Matrix<double>::Ones(truth[0].cols(), found[0].cols());
  for (Index mode = 0; mode < std::ssize(truth); ++mode) {
    require(truth[mode].rows() == found[mode].rows() && truth[mode].cols() == congruences.rows() &&
                found[mode].cols() == congruences.cols(),
            "the factors of mode ", mode, " differ in size from each other or in rank from mode 0's, but must not");
    detail::normalize_columns(a.emplace_back(truth[mode].template cast<double>()));
    detail::normalize_columns(b.emplace_back(found[mode].template cast<double>()));
    congruences.array() *= detail::multiply(a[mode].transpose(), b[mode]).array().abs();
  }
  const Index k = congruences.rows();
  ComponentMatching matching{best_assignment(-congruences), Vector<double>(k), Vector<double>::Zero(k)};
  for (Index r = 0; r < k; ++r) {
    const Index s = matching.components[r];
    matching.congruences[r] = congruences(r, s);
    for (Index mode = 0; mode < std::ssize(truth); ++mode) {
      const double distance =
          std::min((a[mode].col(r) - b[mode].col(s)).norm(), (a[mode].col(r) + b[mode].col(s)).norm());
      matching.distances[r] = std::max(matching.distances[r], distance);
    }
  }
  return matching;
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

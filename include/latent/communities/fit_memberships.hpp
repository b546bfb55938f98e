#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/communities/suggest_communities.hpp>
#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <optional>

namespace latent {

enum class MembershipMethod : std::uint8_t {
  /// `stars`, unless their moments do not fit a Dirichlet distribution.
  automatic,
  /// The tensor of stars with three leaves.
  stars,
  /// The most extreme nodes are taken to be pure.
  anchors,
};

struct MembershipOptions {
  MembershipMethod method = MembershipMethod::automatic;
  /// The sum of the Dirichlet's parameters: near 0 if nodes are nearly pure. Without it, it is estimated.
  std::optional<double> alpha0 = {};
  Run run = {};
  LATENT_FIELDS(method, alpha0, run);
};

/// `residual` is what the stars' model leaves of their third moment, as a share of it; 1 if they were not fitted.
struct MembershipReport : Report {
  /// The one that was used.
  MembershipMethod method = MembershipMethod::anchors;
  /// With anchors, it is from the memberships' own spread.
  double alpha0 = 0;
  LATENT_FIELDS_AFTER(Report, method, alpha0);
};

template <Real S>
struct Memberships {
  /// n x k, with nonnegative rows that sum to 1. A node with no edge gets the mean of the others.
  Matrix<S> memberships = {};
  /// From 0 for a node in one community to 1 for a node equally in all (Nepusz et al. 2008).
  Vector<S> bridgeness = {};
  MembershipReport report = {};
  LATENT_MODEL(memberships, memberships, bridgeness, report);
};

namespace detail::erased {

template <Real S>
Memberships<S> fit_memberships(const SparseView<S>& adjacency, Index k, const MembershipOptions& options);

}  // namespace detail::erased

/// Each node's shares in k overlapping communities, under the mixed-membership block model. `adjacency` is as for
/// `fit_communities`.
///
/// The rows of the top eigenvectors lie near a simplex, whose corners are the communities. Stars find those
/// consistently if memberships are Dirichlet (Anandkumar, Ge, Hsu, Kakade 2014; here with all stars, along the graph's
/// own eigenvectors, which the proof does not cover). Anchors do if each community has a pure node (Panov, Slavnov,
/// Ushakov 2017). Only anchors allow for uneven degrees. O(edges k + nodes k^3).
template <MatrixInput M>
Memberships<ScalarOf<M>> fit_memberships(const M& adjacency, Index k, const MembershipOptions& options = {}) {
  return detail::with_sparse_view(adjacency,
                                  [&](const auto& rows) { return detail::erased::fit_memberships(rows, k, options); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/communities/detail/fit_memberships-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

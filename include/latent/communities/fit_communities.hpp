#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/communities/suggest_communities.hpp>
#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <vector>

namespace latent {

enum class CommunityMethod : std::uint8_t {
  /// `degree_corrected`, unless `semidefinite` is clearly better.
  automatic,
  /// Regularised spectral clustering alone.
  spectral,
  /// The relaxation from those labels, with pairs priced by their degrees. It suits real graphs.
  degree_corrected,
  /// The relaxation from random starts, with one price for all pairs. Edges added within communities, or removed
  /// between them, cannot mislead it.
  semidefinite,
};

struct CommunityOptions {
  CommunityMethod method = CommunityMethod::automatic;
  Run run = {};
  LATENT_FIELDS(method, run);
};

/// `residual` is the share of the weight that runs between communities.
struct CommunityReport : Report {
  /// The one that gave the labels.
  CommunityMethod method = CommunityMethod::automatic;
  double modularity = 0;
  /// Whether the labels are proven best for the semidefinite objective.
  bool certified = false;
  LATENT_FIELDS_AFTER(Report, method, modularity, certified);
};

struct Communities {
  /// From 0 for the largest community. A node with no edge is put there.
  std::vector<Index> labels = {};
  CommunityReport report = {};
  LATENT_MODEL(communities, labels, report);
};

namespace detail::erased {

template <Real S>
Communities fit_communities(const SparseView<S>& adjacency, Index k, const CommunityOptions& options);

}  // namespace detail::erased

/// Divides a graph's nodes among k communities. `adjacency` is symmetric and nonnegative, and its diagonal is ignored.
///
/// Regularised spectral clustering is consistent under the degree-corrected block model (Qin, Rohe 2013). The
/// semidefinite relaxation is exact above the threshold of the plain one, even after a monotone adversary (Feige,
/// Kilian 2001; Hajek, Wu, Xu 2016); solving it at rank k is a heuristic, but `report.certified` is a proof. The choice
/// between them is a heuristic. A sweep costs O(edges k), and memory is O(edges + nodes k).
template <MatrixInput M>
Communities fit_communities(const M& adjacency, Index k, const CommunityOptions& options = {}) {
  return detail::with_sparse_view(adjacency,
                                  [&](const auto& rows) { return detail::erased::fit_communities(rows, k, options); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/communities/detail/fit_communities-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

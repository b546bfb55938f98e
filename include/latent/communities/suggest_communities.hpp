#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/run.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
Index suggest_communities(const SparseView<S>& adjacency, Index max_k, const Run& run);

}  // namespace detail::erased

/// How many communities stand out from chance, from 1 to `max_k`: the number of negative eigenvalues of the Bethe
/// Hessian (Saade, Krzakala, Zdeborova 2014). That is consistent under the block model (Le, Levina 2022). Real graphs
/// have many small communities, so it is often above the number of large ones. Weights count only as edges.
template <MatrixInput M>
Index suggest_communities(const M& adjacency, Index max_k = 50, const Run& run = {}) {
  return detail::with_sparse_view(
      adjacency, [&](const auto& rows) { return detail::erased::suggest_communities(rows, max_k, run); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/communities/detail/suggest_communities-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

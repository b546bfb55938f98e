#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/nmf/vertices.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
Vertices<S> snpa(const AnyMatrix& x, Index k, const Run& run);

}  // namespace detail::erased

/// Successive nonnegative projection: repeatedly takes the row of X (n x d, dense or sparse) that is farthest from the
/// convex hull of the origin and the rows taken so far.
///
/// It assumes what `successive_projection` does, except that the k vertices need not be independent: it is enough that
/// none lies in the hull of the others and the origin, so k may exceed d. Exact without noise, and robust to it (Gillis
/// 2014). Costs O(k nonzeros) and k simplex least-squares problems per row.
template <MatrixInput M>
Vertices<ScalarOf<M>> snpa(const M& x, Index k, const Run& run = {}) {
  return detail::erased::snpa<ScalarOf<M>>(*detail::any_matrix(x), k, run);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/nmf/detail/snpa-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/linkage.hpp>
#include <latent/core/types.hpp>
#include <vector>

namespace latent {

/// A different column for each row of `costs` (n x m, n <= m), such that the total cost is least.
///
/// The Hungarian method (Kuhn 1955), adding a row at a time along a shortest augmenting path. Costs O(n^2 m).
LATENT_LINKED std::vector<Index> best_assignment(const Matrix<double>& costs);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/metrics/detail/best_assignment-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once

#include <array>
#include <latent/core/detail/linkage.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/tensor/detail/tensor_source.hpp>

namespace latent::detail {

struct ViewFit {
  /// They sum to 1.
  Vector<double> weights = {};
  /// For each view, a column for each component: its mean there.
  Factors means = {};
  Report report = {};
};

/// From the cross moment E[y_0 y_1 y_2] = sum_j w_j a_0j a_1j a_2j of three views.
///
/// CP leaves the columns' scales open. Each view holds a constant, `units[v] . y_v` = 1, and that settles them.
LATENT_LINKED ViewFit decompose_views(const CpTarget& moment, const std::array<Vector<double>, 3>& units, Index k,
                                      bool nonnegative);

}  // namespace latent::detail

#ifndef LATENT_COMPILED
#include <latent/tensor/detail/decompose_views-inl.hpp>
#endif

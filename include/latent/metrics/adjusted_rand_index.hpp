#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/linkage.hpp>
#include <latent/core/types.hpp>
#include <vector>

namespace latent {

/// Hubert and Arabie's (1985) agreement between two labellings: 1 if they group alike, and about 0 by chance.
LATENT_LINKED double adjusted_rand_index(const std::vector<Index>& a, const std::vector<Index>& b);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/metrics/detail/adjusted_rand_index-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

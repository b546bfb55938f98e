#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/run.hpp>
#include <latent/trees/model.hpp>
#include <string>
#include <vector>

namespace latent {

/// The length of the edge above each node but the root, in expected changes at a site. Changes that were undone are
/// allowed for as in Felsenstein's model of 1981.
LATENT_LINKED Vector<double> branch_lengths(const LatentTree& tree);

/// The tree in Newick's format, with branch lengths. A name is quoted unless it is plain.
LATENT_LINKED std::string to_newick(const LatentTree& tree, const std::vector<std::string>& names);

/// Draws sites (sites x leaves). A longer sample with the same seed begins with the same ones.
LATENT_LINKED Matrix<std::int8_t> sample(const LatentTree& tree, Index sites, const Run& run = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/trees/detail/use_tree-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once

#include <latent/trees/encode_alignment.hpp>
#include <latent/trees/fit_latent_tree.hpp>
#include <latent/trees/log_det.hpp>
#include <latent/trees/model.hpp>
#include <latent/trees/sites.hpp>
#include <latent/trees/topology.hpp>
#include <latent/trees/tree_em.hpp>
#include <latent/trees/tree_start.hpp>
#include <latent/trees/use_tree.hpp>

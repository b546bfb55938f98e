#pragma once

#include <latent/trees/encode_alignment.hpp>
#include <latent/trees/files.hpp>
#include <latent/trees/fit_latent_tree.hpp>
#include <latent/trees/model.hpp>
#include <latent/trees/use_tree.hpp>

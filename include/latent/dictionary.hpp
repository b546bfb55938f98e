#pragma once

#include <latent/dictionary/candidates.hpp>
#include <latent/dictionary/correlation_graph_start.hpp>
#include <latent/dictionary/encode_options.hpp>
#include <latent/dictionary/er_spud.hpp>
#include <latent/dictionary/files.hpp>
#include <latent/dictionary/fit_dictionary.hpp>
#include <latent/dictionary/image_patches.hpp>
#include <latent/dictionary/model.hpp>
#include <latent/dictionary/pairwise_start.hpp>
#include <latent/dictionary/restore_image.hpp>
#include <latent/dictionary/sparse_encode.hpp>

#pragma once

#include <latent/core/row_source.hpp>
#include <latent/tensor/compare_ranks.hpp>
#include <latent/tensor/files.hpp>
#include <latent/tensor/fit_cp.hpp>
#include <latent/tensor/fit_symmetric_cp.hpp>
#include <latent/tensor/infer_scores.hpp>
#include <latent/tensor/jennrich.hpp>
#include <latent/tensor/missing.hpp>
#include <latent/tensor/mode_product.hpp>
#include <latent/tensor/model.hpp>
#include <latent/tensor/mttkrp.hpp>
#include <latent/tensor/reconstruct.hpp>
#include <latent/tensor/tensor_power.hpp>
#include <latent/tensor/unwhiten.hpp>

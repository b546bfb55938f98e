#pragma once

#include <latent/completion/complete_matrix.hpp>
#include <latent/completion/complete_nuclear.hpp>
#include <latent/completion/complete_tensor.hpp>
#include <latent/completion/matrix_als.hpp>
#include <latent/completion/model.hpp>
#include <latent/completion/observations.hpp>
#include <latent/completion/reweight.hpp>
#include <latent/completion/ridge_path.hpp>
#include <latent/completion/singular.hpp>
#include <latent/completion/solve_slices.hpp>
#include <latent/completion/tensor_start.hpp>
#include <latent/completion/use_model.hpp>

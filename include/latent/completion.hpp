#pragma once

#include <latent/completion/complete_matrix.hpp>
#include <latent/completion/complete_nuclear.hpp>
#include <latent/completion/complete_tensor.hpp>
#include <latent/completion/files.hpp>
#include <latent/completion/model.hpp>
#include <latent/completion/use_model.hpp>

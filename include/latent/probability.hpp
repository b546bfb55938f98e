#pragma once

#include <latent/core.hpp>
#include <latent/probability/fit_probability_matrix.hpp>

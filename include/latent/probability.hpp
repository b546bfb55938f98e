#pragma once

#include <latent/probability/files.hpp>
#include <latent/probability/fit_probability_matrix.hpp>

#pragma once

#include <latent/probability/fit_probability_matrix.hpp>

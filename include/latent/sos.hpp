#pragma once

#include <latent/sos/solve_quartic.hpp>
#include <latent/sos/sos_bounds.hpp>

#pragma once

#include <latent/superresolution/complex_cp.hpp>
#include <latent/superresolution/complex_eigen.hpp>
#include <latent/superresolution/fit_point_sources.hpp>
#include <latent/superresolution/fit_sinusoids.hpp>
#include <latent/superresolution/hankel.hpp>

#pragma once

#include <latent/superresolution/files.hpp>
#include <latent/superresolution/fit_point_sources.hpp>
#include <latent/superresolution/fit_sinusoids.hpp>

#pragma once

#include <latent/robust/baselines.hpp>
#include <latent/robust/files.hpp>
#include <latent/robust/robust_covariance.hpp>
#include <latent/robust/robust_mean.hpp>
#include <latent/robust/robust_moments.hpp>
#include <latent/robust/robust_regression.hpp>
#include <latent/robust/sos_mean.hpp>
#include <latent/sos.hpp>

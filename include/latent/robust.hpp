#pragma once

#include <latent/robust/baselines.hpp>
#include <latent/robust/components.hpp>
#include <latent/robust/concentrate.hpp>
#include <latent/robust/ellipsoid.hpp>
#include <latent/robust/fourth_moment.hpp>
#include <latent/robust/kept_rows.hpp>
#include <latent/robust/peel_groups.hpp>
#include <latent/robust/robust_covariance.hpp>
#include <latent/robust/robust_mean.hpp>
#include <latent/robust/robust_moments.hpp>
#include <latent/robust/robust_regression.hpp>
#include <latent/robust/sos_mean.hpp>
#include <latent/robust/spectral_filter.hpp>
#include <latent/robust/tails.hpp>

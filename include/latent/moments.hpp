#pragma once

#include <latent/moments/accumulator.hpp>
#include <latent/moments/covariance_matrix.hpp>
#include <latent/moments/files.hpp>
#include <latent/moments/fit_gaussian_mixture.hpp>
#include <latent/moments/fit_hmm.hpp>
#include <latent/moments/fit_ica.hpp>
#include <latent/moments/fit_multiview_mixture.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <latent/moments/hmm.hpp>
#include <latent/moments/implicit_moment.hpp>
#include <latent/moments/pearson.hpp>
#include <latent/moments/pearson_root.hpp>
#include <latent/moments/polish_gaussian_mixture.hpp>
#include <latent/moments/use_hmm.hpp>
#include <latent/moments/use_mixture.hpp>

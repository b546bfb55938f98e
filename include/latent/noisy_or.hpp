#pragma once

#include <latent/noisy_or/discover_noisy_or.hpp>
#include <latent/noisy_or/estimate.hpp>
#include <latent/noisy_or/exact_posterior.hpp>
#include <latent/noisy_or/fit_from_logs.hpp>
#include <latent/noisy_or/fit_noisy_or.hpp>
#include <latent/noisy_or/gibbs_posterior.hpp>
#include <latent/noisy_or/log_probability.hpp>
#include <latent/noisy_or/model.hpp>
#include <latent/noisy_or/most_probable_explanation.hpp>
#include <latent/noisy_or/network_files.hpp>
#include <latent/noisy_or/rank_findings.hpp>
#include <latent/noisy_or/sample.hpp>
#include <latent/noisy_or/variational_posterior.hpp>

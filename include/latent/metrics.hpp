#pragma once

#include <latent/metrics/adjusted_rand_index.hpp>
#include <latent/metrics/best_assignment.hpp>
#include <latent/metrics/match_components.hpp>
#include <latent/metrics/match_rows.hpp>

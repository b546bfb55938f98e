#pragma once

#include <latent/communities/certificate.hpp>
#include <latent/communities/fit_communities.hpp>
#include <latent/communities/fit_memberships.hpp>
#include <latent/communities/graph.hpp>
#include <latent/communities/relaxation.hpp>
#include <latent/communities/spectral.hpp>
#include <latent/communities/suggest_communities.hpp>
#include <latent/communities/three_stars.hpp>

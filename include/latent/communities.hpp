#pragma once

#include <latent/communities/files.hpp>
#include <latent/communities/fit_communities.hpp>
#include <latent/communities/fit_memberships.hpp>
#include <latent/communities/suggest_communities.hpp>

#pragma once

#include <latent/layered/find_units.hpp>
#include <latent/layered/fit_layered_net.hpp>
#include <latent/layered/idle_units.hpp>
#include <latent/layered/model.hpp>
#include <latent/layered/refine.hpp>

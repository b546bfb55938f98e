#pragma once

#include <latent/core.hpp>
#include <latent/layered/fit_layered_net.hpp>
#include <latent/layered/model.hpp>

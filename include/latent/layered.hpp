#pragma once

#include <latent/layered/files.hpp>
#include <latent/layered/fit_layered_net.hpp>
#include <latent/layered/model.hpp>

#pragma once

#include <latent/nmf/files.hpp>
#include <latent/nmf/model.hpp>
#include <latent/nmf/polish_nmf.hpp>
#include <latent/nmf/separable_nmf.hpp>
#include <latent/nmf/snpa.hpp>
#include <latent/nmf/successive_projection.hpp>
#include <latent/nmf/vertices.hpp>

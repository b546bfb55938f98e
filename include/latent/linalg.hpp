#pragma once

#include <latent/linalg/khatri_rao.hpp>
#include <latent/linalg/nnls.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/orthonormalize.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/simplex_least_squares.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/linalg/whiten.hpp>

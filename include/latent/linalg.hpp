#pragma once

#include <latent/linalg/accelerate.hpp>
#include <latent/linalg/active_set.hpp>
#include <latent/linalg/gemm.hpp>
#include <latent/linalg/khatri_rao.hpp>
#include <latent/linalg/lanes.hpp>
#include <latent/linalg/nnls.hpp>
#include <latent/linalg/normalize_rows.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/orthonormalize.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/reductions.hpp>
#include <latent/linalg/simplex_least_squares.hpp>
#include <latent/linalg/solve.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/linalg/whiten.hpp>

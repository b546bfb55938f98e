#pragma once

#include <latent/core/detail/linkage.hpp>
#include <latent/core/types.hpp>

/// Small dense systems, by operations on whole rows. The solvers give finite answers to singular ones.
namespace latent::detail {

/// The lower triangular L^-1, where G = L L' is positive semidefinite. A variable that depends on those before it, to
/// within rounding, gets a row of zeros.
LATENT_LINKED Matrix<double> inverse_cholesky(const Matrix<double>& g);

/// Solves G x = b without allocating, where the lower triangle of `both` holds G and then b as its last row. G is
/// positive semidefinite, and is destroyed. A variable that depends on those before it gets 0.
LATENT_LINKED void solve_bordered(Matrix<double>& both, double* x);

/// The X with X G = B, for a positive semidefinite G.
LATENT_LINKED Matrix<double> divide_by_gram(const Matrix<double>& b, const Matrix<double>& g);

/// The X with A X = B, by elimination with partial pivoting. A pivot is never taken smaller than A's rounding errors.
LATENT_LINKED Matrix<double> solve(Matrix<double> a, Matrix<double> b);

}  // namespace latent::detail

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/solve-inl.hpp>
#endif

#pragma once

#include <latent/core/detail/linkage.hpp>
#include <latent/core/detail/strided.hpp>

/// Sums of products of a few long rows. GEMM would transpose one side, and leave most of its lanes empty.
namespace latent::detail {

/// C += A diag(weights) B', for A and B with contiguous rows.
LATENT_LINKED void add_weighted_products(const Strided<double>& c, const Strided<const double>& a,
                                         const double* weights, const Strided<const double>& b, Part part = Part::all);

LATENT_LINKED void add_weighted_products(const Strided<double>& c, const Matrix<double>& a, const double* weights,
                                         const Matrix<double>& b, Part part = Part::all);

}  // namespace latent::detail

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/weighted_products-inl.hpp>
#endif

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/linkage.hpp>
#include <latent/core/report.hpp>

namespace latent {

struct EigenReport : Report {
  /// A lower bound on the first eigenvalue that was not asked for, and usually a close one; 0 if none is left.
  double next_value = 0;
};

template <Real S>
struct Eigenpairs {
  /// Descending.
  Vector<double> values = {};
  /// Orthonormal columns.
  Matrix<S> vectors = {};
  EigenReport report = {};
};

namespace detail {

/// Unchecked: NaN gives NaN.
LATENT_LINKED Eigenpairs<double> eigenpairs(Matrix<double> a);

}  // namespace detail

/// All eigenpairs of a small symmetric matrix, read from its lower triangle. O(n^3).
LATENT_LINKED Eigenpairs<double> symmetric_eigen(Matrix<double> a);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/symmetric_eigen-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

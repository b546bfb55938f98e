#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/linkage.hpp>
#include <latent/core/fields.hpp>
#include <latent/tensor/detail/tensor_source.hpp>
#include <latent/tensor/missing.hpp>
#include <latent/tensor/model.hpp>
#include <latent/tensor/reconstruct.hpp>

namespace latent {

struct CpOptions {
  /// Keeps every factor nonnegative. T itself need not be.
  bool nonnegative = false;
  Missing missing = {};
  /// Without it the start is returned, which was fitted only to a compressed copy of T.
  bool polish = true;
  /// Sweeps in one run of ALS.
  Index max_iterations = 1000;
  /// Stop when a sweep lowers |T - model|^2 by less than this share of it.
  double tolerance = 1e-8;
  Run run = {};
  LATENT_FIELDS(nonnegative, missing, polish, max_iterations, tolerance, run);
};

namespace detail {

LATENT_LINKED CpModel<double> fit_cp(const CpTarget& target, Index k, const CpOptions& options);

}  // namespace detail

namespace detail::erased {

template <Real S>
CpModel<S> fit_cp(const TensorSource& tensor, Index k, const CpOptions& options);

template <Real S>
CpModel<S> polish_cp(const TensorSource& tensor, const CpModel<S>& start, const CpOptions& options);

}  // namespace detail::erased

/// The CP (PARAFAC) model of rank k for a dense or sparse tensor of any order from 2.
///
/// The modes are flattened into three groups and compressed to about k each. Jennrich's algorithm starts the fit if two
/// groups have at least k indices, and the subspace power method if one has and k <= (m - 1)(n - 1) for the other two.
/// Both are exact for a generic tensor without noise, the second once its restarts have met every component; other
/// ranks start at random. The rest is heuristic: accelerated ALS on the core, a search for better minima there, and ALS
/// on T. A sweep costs 4 k size(T) operations if T is dense, k order^2 for each entry if it is sparse, and about k^2
/// order size(T) if entries are missing.
template <TensorInput T>
CpModel<ScalarOf<T>> fit_cp(const T& tensor, Index k, const CpOptions& options = {}) {
  return detail::erased::fit_cp<ScalarOf<T>>(detail::tensor_source(tensor), k, options);
}

/// Accelerated ALS from `start`, which may have been fitted to other data of this shape. It finds a local minimum.
/// `polish` is not read.
template <TensorInput T, Real S>
CpModel<S> polish_cp(const T& tensor, const CpModel<S>& start, const CpOptions& options = {}) {
  return detail::erased::polish_cp(detail::tensor_source(tensor), start, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/tensor/detail/fit_cp-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

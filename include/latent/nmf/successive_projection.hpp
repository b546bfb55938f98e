#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/linkage.hpp>
#include <latent/core/fields.hpp>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/nmf/vertices.hpp>
#include <vector>

namespace latent {

struct ProjectionOptions {
  /// The rows are convex combinations of k vertices that need only be affinely independent, so k may be d + 1.
  bool affine = false;
  /// Each vertex is the mean of up to this many rows, those farthest in its anchor's direction.
  Index smoothing = 1;
  /// Each row's noise, as a positive standard deviation per coordinate. If given, a row must stand out by more than its
  /// noise to be an anchor, and smoothing averages only rows within noise of the anchor, the precise ones weighing
  /// more.
  Vector<double> noise = {};
  /// Rows that are known to be vertices. They come first, and are not smoothed.
  std::vector<Index> known = {};
  Run run = {};
  LATENT_FIELDS(affine, smoothing, noise, known, run);
};

namespace detail {

LATENT_LINKED Vertices<double> successive_projection(const Workers& workers, const AnyMatrix& x, Index k,
                                                     const ProjectionOptions& options);

}  // namespace detail

namespace detail::erased {

template <Real S>
Vertices<S> successive_projection(const AnyMatrix& x, Index k, const ProjectionOptions& options);

}  // namespace detail::erased

/// The k rows of X (n x d, dense or sparse) of which the others are mixtures: take the longest row, project it out of
/// all rows, and repeat.
///
/// Assumes X = W H + noise, where H has k independent rows, W >= 0 has row sums of at most 1, and each row of H occurs
/// pure in X. Then the plain form finds the pure rows exactly, and under noise to O(noise cond(H)^2) (Gillis, Vavasis
/// 2014). Smoothing follows Nadisic, Gillis and Kervazo (2023); choosing it from `noise` is a heuristic.
/// Costs O(k nonzeros + d k^2) and never copies X.
template <MatrixInput M>
Vertices<ScalarOf<M>> successive_projection(const M& x, Index k, const ProjectionOptions& options = {}) {
  return detail::erased::successive_projection<ScalarOf<M>>(*detail::any_matrix(x), k, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/nmf/detail/successive_projection-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/completion/detail/observed_entries.hpp>
#include <latent/completion/model.hpp>
#include <latent/core/fields.hpp>
#include <optional>

namespace latent {

struct CompletionOptions {
  /// Multiplies the factors' squares in the loss. Without one, it is chosen by validation.
  std::optional<double> ridge = {};
  /// Whether there are a mean, and biases for rows and columns. Without a choice, validation makes it; or, if the ridge
  /// is given, they are there unless it is 0.
  std::optional<bool> biases = {};
  /// Whether a fit without biases reweights the entries. Without that, it is plain alternating least squares.
  bool reweight = true;
  /// Sweeps of the last fit.
  Index max_iterations = 500;
  /// Stop when a sweep gains less than this share of the loss.
  double tolerance = 1e-4;
  Run run = {};
  LATENT_FIELDS(ridge, biases, reweight, max_iterations, tolerance, run);
};

namespace detail::erased {

template <Real S>
CompletedMatrix<S> complete_matrix(ObservedEntries observed, Index rank, const CompletionOptions& options);

template <Real S>
CompletedMatrix<S> complete_one_bit(ObservedEntries observed, Index rank, const CompletionOptions& options);

}  // namespace detail::erased

/// A matrix of low rank, plus biases, that fits the observed entries: those stored in a sparse matrix, zeros too, or
/// those of a dense one that are not NaN.
///
/// From a spectral start, alternating least squares converges to an incoherent matrix from O(rank^2 n log n) uniform
/// entries (Jain, Netrapalli, Sanghavi 2013, with fresh samples). Reweighting keeps that so if an adversary reveals
/// more (Cheng, Ge 2018); how the weights are found is a heuristic. The ridge, and whether there are biases, are chosen
/// on a tenth of the entries. A sweep costs O(entries rank^2 + (rows + columns) rank^3), and memory is O(entries +
/// (rows + columns) rank).
template <MatrixInput M>
CompletedMatrix<ScalarOf<M>> complete_matrix(const M& observed, Index rank, const CompletionOptions& options = {}) {
  return detail::erased::complete_matrix<ScalarOf<M>>(detail::ObservedEntries(observed), rank, options);
}

/// The same for entries that are 1 or else 0 or -1. The model predicts the log-odds of a 1 (Davenport et al. 2014).
template <MatrixInput M>
CompletedMatrix<ScalarOf<M>> complete_one_bit(const M& observed, Index rank, const CompletionOptions& options = {}) {
  return detail::erased::complete_one_bit<ScalarOf<M>>(detail::ObservedEntries(observed), rank, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/completion/detail/complete_matrix-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/binary_rows.hpp>
#include <latent/core/fields.hpp>
#include <latent/noisy_or/detail/edge_pattern.hpp>
#include <latent/noisy_or/estimate.hpp>

namespace latent {

struct NoisyOrOptions {
  /// Without it you get the estimates from moments, and the report's check is skipped.
  bool polish = true;
  /// Passes of stochastic EM.
  Index max_iterations = 1000;
  Run run = {};
  LATENT_FIELDS(polish, max_iterations, run);
};

namespace detail::erased {

template <Real S>
NoisyOrFit<S> fit_noisy_or(const BinaryRows& findings, const Matrix<double>& structure, const NoisyOrOptions& options);

}  // namespace detail::erased

/// The parameters of a known structure, from findings alone (n x F, zeros and ones). `structure` is causes x findings,
/// and positive where there is an edge.
///
/// The start is consistent if priors are below one half, and the causes can be ordered so that each has three findings
/// of which no two share a later cause (Halpern, Sontag 2013). The polish is stochastic EM. The moments cost O(F^2 n /
/// 64), and a pass O(m) for each case, plus the edges into its present findings.
template <MatrixInput Findings, MatrixInput Structure>
NoisyOrFit<ScalarOf<Findings>> fit_noisy_or(const Findings& findings, const Structure& structure,
                                            const NoisyOrOptions& options = {}) {
  return detail::erased::fit_noisy_or<ScalarOf<Findings>>({"findings", findings, false},
                                                          detail::edge_pattern(structure, findings.cols()), options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/noisy_or/detail/fit_noisy_or-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

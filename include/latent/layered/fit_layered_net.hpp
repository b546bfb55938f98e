#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/binary_rows.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/fields.hpp>
#include <latent/layered/model.hpp>
#include <vector>

namespace latent {

struct LayeredOptions {
  /// For each layer: rounds of finding units, rewiring and decoding.
  Index max_iterations = 20;
  Run run = {};
  LATENT_FIELDS(max_iterations, run);
};

namespace detail::erased {

LATENT_LINKED LayeredNet fit_layered_net(const BinaryRows& x, Index layers, const LayeredOptions& options);

LATENT_LINKED std::vector<SparseMatrix<double>> infer_layers(const LayeredNet& net, const BinaryRows& x,
                                                             const Run& run);

}  // namespace detail::erased

/// The hidden layers of a threshold net with weights of 1 and -1, from its bottom layer X (n x d, of 0 and 1).
///
/// If the wiring is random and sparse and few top units are on at once, units that fire together share a parent, a vote
/// of its children decodes it, and the decoded layer is the data for the next (Arora, Bhaskara, Ge, Ma 2014). Growing a
/// unit from a pair, and the descent that finds the negative weights, are variants for nets of finite size. The numbers
/// of units are found too. A round costs O(n d (d + units) / 64).
template <MatrixInput M>
LayeredNet fit_layered_net(const M& x, Index layers, const LayeredOptions& options = {}) {
  return detail::erased::fit_layered_net({"X", x, false}, layers, options);
}

/// For each hidden layer, the units that are on in each row of X (n x units).
template <MatrixInput M>
std::vector<SparseMatrix<double>> infer_layers(const LayeredNet& net, const M& x, const Run& run = {}) {
  return detail::erased::infer_layers(net, {"X", x, false}, run);
}

/// Draws n rows of the bottom layer, with the top units on independently at their rates.
LATENT_LINKED SparseMatrix<double> sample(const LayeredNet& net, Index n, const Run& run = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/layered/detail/fit_layered_net-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

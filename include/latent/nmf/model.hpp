#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/linalg/nnls.hpp>
#include <vector>

namespace latent {

/// `residual` is |X - W H| / |X| in the Frobenius norm, and `iterations` counts the polish's sweeps.
struct NmfReport : Report {
  /// X's top k + 1 singular values. The last measures the noise; it is 0 if X has no more than k.
  Vector<double> singular_values = {};
  /// The residual of the best rank-k matrix, which no factorisation can beat.
  double best_residual = 0;
  LATENT_FIELDS_AFTER(Report, singular_values, best_residual);
};

/// X is about weights x components, both nonnegative.
template <Real S>
struct NmfModel {
  /// H, k x d, in the data's units: an anchor row has a weight of about 1 on its component.
  Matrix<S> components = {};
  /// W, n x k.
  Matrix<S> weights = {};
  /// The purest row of each component.
  std::vector<Index> anchors = {};
  NmfReport report = {};
  LATENT_MODEL(nmf, components, weights, anchors, report);
};

/// The nonnegative weights (n x k) that best explain new rows X (n x d) by the model's components.
template <Real S, MatrixInput M>
Matrix<S> infer_weights(const NmfModel<S>& model, const M& x, const Run& run = {}) {
  return nnls(x, model.components, run).template cast<S>();
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <cstdint>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/fields.hpp>

namespace latent {

/// Whether the pairs (i, j) and (j, i) are equally likely. If so, each is evidence for both.
enum class Symmetry : std::uint8_t { detect, none, symmetric };

struct ProbabilityOptions {
  Symmetry symmetry = Symmetry::detect;
  Run run = {};
  LATENT_FIELDS(symmetry, run);
};

/// `residual` is the noise floor over the last singular value.
struct ProbabilityReport : Report {
  bool symmetric = false;
  /// Of the scaled counts, and the largest that sampling alone gives.
  Vector<double> singular_values = {};
  double noise_floor = 0;
  LATENT_FIELDS_AFTER(Report, symmetric, singular_values, noise_floor);
};

/// The matrix left right', whose entries sum to 1.
template <Real S>
struct ProbabilityMatrix {
  /// rows x rank, and columns x rank.
  Matrix<S> left = {};
  Matrix<S> right = {};
  ProbabilityReport report = {};
  LATENT_MODEL(probability_matrix, left, right, report);

  /// Noise can take an entry of the product a little below 0. This gives 0 for it.
  [[nodiscard]] S predict(Index row, Index column) const {
    detail::check_between("row", row, 0, left.rows() - 1, "the last");
    detail::check_between("column", column, 0, right.rows() - 1, "the last");
    detail::check_columns("right", right.cols(), "left", left.cols());
    return std::max(S{0}, left.row(row).dot(right.row(column)));
  }
};

namespace detail::erased {

template <Real S>
ProbabilityMatrix<S> fit_probability_matrix(const SparseView<S>& counts, Index rank, const ProbabilityOptions& options);

}  // namespace detail::erased

/// A distribution over pairs (i, j) whose matrix has low rank, from counts of pairs drawn from it. It is never formed.
///
/// A number of pairs in proportion to the matrix's side is enough for a small L1 error, whatever the marginals (Huang,
/// Kakade, Kong, Valiant 2018). This is a variant without the paper's binning and refinement, so its proof does not
/// cover it: it truncates the SVD of the counts scaled by their regularised marginals. A pass costs O(rank nonzeros +
/// side rank^2).
template <MatrixInput Counts>
ProbabilityMatrix<ScalarOf<Counts>> fit_probability_matrix(const Counts& counts, Index rank,
                                                           const ProbabilityOptions& options = {}) {
  return detail::with_sparse_view(
      counts, [&](const auto& rows) { return detail::erased::fit_probability_matrix(rows, rank, options); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/probability/detail/fit_probability_matrix-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

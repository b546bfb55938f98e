#pragma once

#include <complex>
#include <latent/core/detail/entrywise.hpp>
#include <latent/core/detail/linkage.hpp>
#include <optional>
#include <vector>

/// The eigenpairs of a small real matrix that need not be symmetric. Eigen's solver would add 15 seconds to the time
/// that a user's file needs to compile.
namespace latent::detail {

struct GeneralEigenpairs {
  /// In no order, but a complex one is followed by its conjugate.
  std::vector<std::complex<double>> values = {};
  /// Columns of any length. A complex pair has the real and the imaginary part of its first vector.
  Matrix<double> vectors = {};

  /// False if they overflowed, or their squares would.
  [[nodiscard]] bool has_vectors() const { return all_finite(vectors) && largest_size(vectors) < 1e150; }
};

/// Nothing if the iteration fails. Where an eigenvalue lacks many vectors, theirs may overflow. O(n^3).
LATENT_LINKED std::optional<GeneralEigenpairs> general_eigen(const Matrix<double>& a);

}  // namespace latent::detail

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/general_eigen-inl.hpp>
#endif

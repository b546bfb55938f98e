#pragma once

#include <latent/dictionary.hpp>
#include <latent/linalg/products.hpp>
#include <latent/metrics/match_rows.hpp>
#include <latent/synthetic/planted_dictionary.hpp>
#include <numbers>

#include "support/testing.hpp"

namespace latent {

/// The angle in radians from each true atom to its own partner, whatever their signs.
template <Real S>
Vector<double> atom_errors(const Matrix<double>& truth, const Matrix<S>& found) {
  return match_rows(truth, found, Distance::unsigned_angle).distances * (std::numbers::pi / 180);
}

inline Matrix<double> decoded(const SparseMatrix<double>& codes, const Matrix<double>& atoms) {
  return product(Workers(), detail::sparse_view(codes), atoms);
}

}  // namespace latent

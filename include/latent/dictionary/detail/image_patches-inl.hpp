#pragma once

#include <cmath>
#include <latent/dictionary/image_patches.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <numbers>

namespace latent {

LATENT_LINKED Matrix<double> cosine_atoms(Index side, Index frequencies) {
  detail::check_at_least("side", side, Index{2});
  detail::check_at_least("frequencies", frequencies, Index{1});
  Matrix<double> waves(frequencies, side);
  for (Index f = 0; f < frequencies; ++f) {
    const double angle = std::numbers::pi * static_cast<double>(f) / static_cast<double>(frequencies);
    for (Index t = 0; t < side; ++t) waves(f, t) = std::cos(angle * static_cast<double>(t));
    if (f > 0) waves.row(f).array() -= waves.row(f).mean();
  }
  Matrix<double> atoms(frequencies * frequencies, side * side);
  for (Index j = 0; j < atoms.rows(); ++j) {
    for (Index t = 0; t < atoms.cols(); ++t)
      atoms(j, t) = waves(j / frequencies, t / side) * waves(j % frequencies, t % side);
  }
  detail::normalize_rows(atoms);
  return atoms;
}

}  // namespace latent

#pragma once

#include <cmath>
#include <cstdint>
#include <latent/core/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/linalg/rows_and_columns.hpp>

namespace latent {

struct PlantedDictionaryOptions {
  Index rows = 20000;
  Index dimension = 64;
  Index atoms = 128;
  Index sparsity = 4;
  /// The norm of Gaussian noise over that of the clean data: 0.1 is 20 dB.
  double noise = 0;
  /// A longer sample with the same seed has the same atoms.
  std::int64_t seed = 0;
};

struct PlantedDictionary {
  Matrix<double> data = {};
  /// Gaussian rows, at unit length.
  Matrix<double> atoms = {};
};

/// Sums of `sparsity` different atoms, with coefficients of either sign whose sizes are uniform from 1 to 2.
inline PlantedDictionary planted_dictionary(const PlantedDictionaryOptions& options = {}) {
  detail::check_at_least("rows", options.rows, Index{1});
  detail::check_at_least("dimension", options.dimension, Index{1});
  detail::check_between("sparsity", options.sparsity, 1, options.atoms, "the number of atoms");
  detail::check_at_least("noise", options.noise, 0.0);
  Random random(options.seed, 1);
  PlantedDictionary planted{Matrix<double>::Zero(options.rows, options.dimension),
                            random.normal_matrix(options.atoms, options.dimension)};
  detail::normalize_rows(planted.atoms);
  for (Index i = 0; i < options.rows; ++i) {
    for (const Index j : random.subset(options.sparsity, options.atoms)) {
      const double sign = random.sign();
      planted.data.row(i) += sign * (1 + random.uniform()) * planted.atoms.row(j);
    }
  }
  if (options.noise > 0) {
    const Matrix<double> noise = random.normal_matrix(options.rows, options.dimension);
    planted.data += options.noise * planted.data.norm() / noise.norm() * noise;
  }
  return planted;
}

}  // namespace latent

#pragma once

#include <latent/core/detail/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/synthetic/planted_dictionary.hpp>

namespace latent {

LATENT_LINKED PlantedDictionary planted_dictionary(const PlantedDictionaryOptions& options) {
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

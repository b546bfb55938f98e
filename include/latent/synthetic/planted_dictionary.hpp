#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/types.hpp>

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
LATENT_LINKED PlantedDictionary planted_dictionary(const PlantedDictionaryOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/synthetic/detail/planted_dictionary-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

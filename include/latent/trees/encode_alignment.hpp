#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/fields.hpp>
#include <latent/io/fasta.hpp>
#include <string>

namespace latent {

/// Aligned sequences as numbers.
struct Alignment {
  /// sites x sequences: a place in the alphabet, or -1 for a gap or a letter in doubt.
  Matrix<std::int8_t> symbols = {};
  std::string alphabet = {};
  LATENT_FIELDS(symbols, alphabet);
};

/// Numbers the letters of aligned sequences, in either case. By default the alphabet is ACGT (with U for T) if nine
/// tenths of the letters are those or N, and otherwise the 20 amino acids. Any other letter, and - . ? * ~, is missing.
LATENT_LINKED Alignment encode_alignment(const NamedSequences& sequences, std::string alphabet = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/trees/detail/encode_alignment-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <istream>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/fields.hpp>
#include <latent/io/files.hpp>
#include <string>
#include <vector>

namespace latent {

struct NamedSequences {
  std::vector<std::string> names = {};
  std::vector<std::string> letters = {};
  LATENT_FIELDS(names, letters);
};

/// Reads FASTA: for each sequence a line ">name", then its letters on any number of lines. Blanks among the letters are
/// dropped, and so are lines that start with ; and any above the first name.
LATENT_LINKED NamedSequences read_fasta(std::istream& stream);

inline NamedSequences read_fasta(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_fasta(stream); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/io/detail/fasta-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

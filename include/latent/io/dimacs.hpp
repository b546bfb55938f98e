#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <istream>
#include <latent/core/cnf.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/files.hpp>

namespace latent {

/// Reads DIMACS: a line "p cnf variables clauses", then each clause's literals and a 0. Lines that start with c are
/// comments, and one that starts with % ends the file.
LATENT_LINKED Cnf read_dimacs(std::istream& stream);

inline Cnf read_dimacs(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_dimacs(stream); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/io/detail/dimacs-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

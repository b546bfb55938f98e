#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <istream>
#include <latent/io/files.hpp>

namespace latent {

/// Reads a Matrix Market file: coordinate or array; real, integer or pattern; general, symmetric or skew-symmetric.
///
/// Both triangles of a symmetric matrix are filled in. A coordinate file's zeros stay stored, and its repeated entries
/// are added up.
template <Real S>
SparseMatrix<S> read_matrix_market(std::istream& stream);

template <Real S>
SparseMatrix<S> read_matrix_market(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_matrix_market<S>(stream); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/io/detail/matrix_market-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

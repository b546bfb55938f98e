#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <istream>
#include <latent/io/files.hpp>

namespace latent {

/// Reads a UCI bag of words as documents x words counts: the numbers of documents, words and entries, then a line
/// "document word count" for each entry, numbered from 1.
template <Real S>
SparseMatrix<S> read_uci(std::istream& stream);

template <Real S>
SparseMatrix<S> read_uci(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_uci<S>(stream); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/io/detail/uci-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <istream>
#include <latent/io/files.hpp>

namespace latent {

/// Reads LDA-C as documents x words counts: for each document a line "n word:count ...", with words numbered from 0.
///
/// The format does not state the vocabulary's size. Give it as `words`, or the columns end at the last word used.
template <Real S>
SparseMatrix<S> read_ldac(std::istream& stream, Index words = 0);

template <Real S>
SparseMatrix<S> read_ldac(const std::filesystem::path& path, Index words = 0) {
  return detail::read_file(path, [&](std::istream& stream) { return read_ldac<S>(stream, words); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/io/detail/ldac-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

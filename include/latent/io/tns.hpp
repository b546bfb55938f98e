#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <istream>
#include <latent/core/sparse_tensor.hpp>
#include <latent/io/files.hpp>

namespace latent {

/// Reads a FROSTT coordinate tensor: on each line an entry's indices, from 1, and then its value.
///
/// Each mode's size is its largest index. Repeated entries are added up.
template <Real S>
SparseTensor<S> read_tns(std::istream& stream);

template <Real S>
SparseTensor<S> read_tns(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_tns<S>(stream); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/io/detail/tns-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

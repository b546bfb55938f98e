#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <istream>
#include <latent/core/sparse_tensor.hpp>
#include <latent/io/files.hpp>
#include <latent/io/frame.hpp>
#include <latent/io/text.hpp>

namespace latent {

/// The tensor whose entries are a frame's rows: its indices, from 1, and then its value, in these columns.
template <Real S>
SparseTensor<S> tensor_of(const Frame& frame, const std::vector<Index>& columns);

/// Reads a FROSTT coordinate tensor: on each line an entry's indices, from 1, and then its value.
///
/// Each mode's size is its largest index. Repeated entries are added up.
template <Real S>
SparseTensor<S> read_tns(std::istream& stream) {
  const Frame frame(Text(without_comments(read_all(stream))));
  return tensor_of<S>(frame, frame.chosen({ColumnType::number, ColumnType::text}));
}

template <Real S>
SparseTensor<S> read_tns(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_tns<S>(stream); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/io/detail/tns-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/io/files.hpp>
#include <latent/io/line_reader.hpp>
#include <ostream>
#include <string>

namespace latent {

/// Writes the stored entries as coordinates, with every digit that they need.
template <Real S>
void write_matrix_market(std::ostream& stream, const SparseMatrix<S>& x) {
  using std::to_string;  // a stream's locale might group digits
  stream << "%%MatrixMarket matrix coordinate real general\n"
         << to_string(x.rows()) << ' ' << to_string(x.cols()) << ' ' << to_string(x.nonZeros()) << '\n';
  for (Index i = 0; i < x.rows(); ++i) {
    for (typename SparseMatrix<S>::InnerIterator entry(x, i); entry; ++entry) {
      stream << to_string(i + 1) << ' ' << to_string(entry.col() + 1) << ' ' << shortest(entry.value()) << '\n';
    }
  }
}

/// Writes the file whole or not at all.
template <Real S>
void write_matrix_market(const std::filesystem::path& path, const SparseMatrix<S>& x) {
  detail::write_file(path, [&](std::ostream& stream) { write_matrix_market(stream, x); });
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

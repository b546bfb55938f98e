#pragma once

#include <istream>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/detail/sparse_builder.hpp>
#include <latent/io/detail/uci.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/uci.hpp>

namespace latent {

template <Real S>
SparseMatrix<S> read_uci(std::istream& stream) {
  LineReader reader(stream, "#%");
  detail::SparseBuilder<S> builder(reader);
  return builder.build(detail::parse_uci<S>(reader, builder.adder()));
}
LATENT_INSTANTIATE_OVERLOAD(read_uci, SparseMatrix<S>(std::istream&));

}  // namespace latent

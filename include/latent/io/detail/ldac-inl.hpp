#pragma once

#include <istream>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/detail/ldac.hpp>
#include <latent/io/detail/sparse_builder.hpp>
#include <latent/io/ldac.hpp>
#include <latent/io/line_reader.hpp>

namespace latent {

template <Real S>
SparseMatrix<S> read_ldac(std::istream& stream, Index words) {
  LineReader reader(stream, "#%");
  detail::SparseBuilder<S> builder(reader);
  const detail::SparseShape shape = detail::parse_ldac<S>(reader, builder.adder(), words);
  if (shape.rows == 0) reader.fail("the file holds no documents");
  return builder.build(shape);
}
LATENT_INSTANTIATE_OVERLOAD(read_ldac, SparseMatrix<S>(std::istream&, Index));

}  // namespace latent

#pragma once

#include <istream>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/csv.hpp>
#include <latent/io/detail/sparse_builder.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/word2vec.hpp>
#include <limits>
#include <vector>

namespace latent {

template <Real S>
Table<S> read_word2vec(std::istream& stream) {
  LineReader reader(stream);
  if (!reader.next_line()) reader.fail("the file is empty");
  const Index words =
      reader.integer("the number of words, which starts a word2vec file,", 0, std::numeric_limits<Index>::max());
  const Index dimension = reader.integer("the dimension", 1, Index{1} << 20);
  reader.expect_line_end();
  Table<S> table;
  std::vector<S> values;
  detail::read_promised_lines(reader, words, [&] {
    table.row_names.emplace_back(reader.field("the word"));
    for (Index j = 0; j < dimension; ++j) values.push_back(reader.real<S>("a coordinate"));
  });
  table.values = Matrix<S>::Map(values.data(), words, dimension);
  return table;
}
LATENT_INSTANTIATE_OVERLOAD(read_word2vec, Table<S>(std::istream&));

}  // namespace latent

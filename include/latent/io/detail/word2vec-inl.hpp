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
  Table<S> table;
  std::vector<S> values;
  Index dimension = 0;
  const auto read_word = [&] {
    table.row_names.emplace_back(reader.field("the word"));
    for (Index j = 0; j < dimension; ++j) values.push_back(reader.real<S>("a coordinate"));
  };
  const std::string_view top = trim(reader.rest());
  const std::size_t gap = std::min(top.find_first_of(blanks), top.size());
  if (parse<Index>(top.substr(0, gap)) && parse<Index>(trim(top.substr(gap)))) {
    const Index words = reader.integer("the number of words", 0, std::numeric_limits<Index>::max());
    dimension = reader.integer("the dimension", 1, Index{1} << 20);
    detail::read_promised_lines(reader, words, read_word);
  } else {  // GloVe has no header
    read_word();
    while (values.empty() || !reader.at_line_end()) values.push_back(reader.real<S>("a coordinate"));
    for (dimension = std::ssize(values); reader.next_line(); reader.expect_line_end()) read_word();
  }
  table.values = Matrix<S>::Map(values.data(), std::ssize(table.row_names), dimension);
  return table;
}
LATENT_INSTANTIATE_OVERLOAD(read_word2vec, Table<S>(std::istream&));

}  // namespace latent

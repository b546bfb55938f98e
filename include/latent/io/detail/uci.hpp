#pragma once

#include <latent/io/detail/sparse_builder.hpp>
#include <latent/io/line_reader.hpp>
#include <limits>
#include <string_view>

namespace latent::detail {

template <Real S>
SparseShape parse_uci(LineReader& reader, const AddEntry<S>& add) {
  const auto header = [&](std::string_view what, Index most = max_sparse_index) {
    if (reader.at_line_end() && !reader.next_line()) reader.fail("the file ends where ", what, " should be");
    return reader.integer(what, 0, most);
  };
  const Index documents = header("the number of documents");
  const Index shape_line = reader.line_number();
  const Index words = header("the number of words");
  const Index entries = header("the number of entries", std::numeric_limits<Index>::max());
  reader.expect_line_end();

  read_promised_lines(reader, entries, [&] {
    const Index document = reader.integer("the document", 1, documents);
    const Index word = reader.integer("the word", 1, words);
    add(document - 1, word - 1, to_count<S>(reader, reader.field("the count")));
  });
  return {documents, words, shape_line};
}

}  // namespace latent::detail

#pragma once

#include <latent/core/detail/checks.hpp>
#include <latent/io/detail/sparse_builder.hpp>
#include <latent/io/line_reader.hpp>
#include <string_view>

namespace latent::detail {

template <Real S>
SparseShape parse_ldac(LineReader& reader, const AddEntry<S>& add, Index words) {
  check_between("words", words, 0, max_sparse_index, "2^31");
  const Index last_word = (words > 0 ? words : max_sparse_index) - 1;
  Index documents = 0;
  Index widest_line = 1;
  for (; reader.next_line(); ++documents) {
    const Index promised = reader.integer("the number of words", 0, max_sparse_index);
    Index found = 0;
    for (; !reader.at_line_end(); ++found) {
      const std::string_view pair = reader.field("word:count");
      const std::size_t colon = pair.find(':');
      if (colon == std::string_view::npos) reader.fail(excerpt(pair), " is not of the form word:count");
      const Index word = reader.to_integer(pair.substr(0, colon), "the word", 0, last_word);
      add(documents, word, to_count<S>(reader, pair.substr(colon + 1)));
      if (word >= words) {
        words = word + 1;
        widest_line = reader.line_number();
      }
    }
    if (found != promised) reader.fail("the line promises ", promised, " words, but holds ", found);
  }
  return {documents, words, widest_line};
}

}  // namespace latent::detail

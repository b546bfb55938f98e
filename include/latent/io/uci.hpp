#pragma once

#include <latent/io/files.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/sparse_builder.hpp>

namespace latent {

/// Reads a UCI bag of words as documents x words counts: the numbers of documents, words and entries, then a line
/// "document word count" for each entry, numbered from 1.
template <Real S>
SparseMatrix<S> read_uci(std::istream& stream) {
  detail::LineReader reader(stream, "#%");
  const auto header = [&](std::string_view what) {
    if (reader.at_line_end() && !reader.next_line()) reader.fail("the file ends where ", what, " should be");
    return reader.integer(what, 0, detail::max_sparse_index);
  };
  const Index documents = header("the number of documents");
  const Index shape_line = reader.line_number();
  const Index words = header("the number of words");
  const Index entries = header("the number of entries");
  reader.expect_line_end();

  detail::SparseBuilder<S> builder(reader);
  detail::read_promised_lines(reader, entries, [&] {
    const Index document = reader.integer("the document", 1, documents);
    const Index word = reader.integer("the word", 1, words);
    builder.add(document - 1, word - 1, detail::to_count<S>(reader, reader.field("the count")));
  });
  return builder.build(documents, words, shape_line);
}

template <Real S>
SparseMatrix<S> read_uci(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_uci<S>(stream); });
}

}  // namespace latent

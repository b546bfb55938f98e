#pragma once

#include <latent/io/files.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/sparse_builder.hpp>
#include <latent/io/write_csv.hpp>
#include <string>
#include <vector>

namespace latent {

/// Writes word2vec's text format: the numbers of words and dimensions, then each word and its vector on a line.
template <Real S>
void write_word2vec(std::ostream& stream, const std::vector<std::string>& words, const Matrix<S>& vectors) {
  detail::require(std::ssize(words) == vectors.rows(), "there are ", words.size(), " words, but ", vectors.rows(),
                  " vectors");
  stream << detail::concat(vectors.rows(), ' ', vectors.cols(), '\n');
  for (Index w = 0; w < vectors.rows(); ++w) {
    detail::require(!words[w].empty() && words[w].find_first_of(" \t\r\n") == std::string::npos, "word ", w, " is ",
                    detail::excerpt(words[w]), ", but this format needs words without blanks");
    stream << words[w];
    for (const S value : vectors.row(w)) stream << ' ' << detail::shortest(value);
    stream << '\n';
  }
}

/// Writes the file whole or not at all.
template <Real S>
void write_word2vec(const std::filesystem::path& path, const std::vector<std::string>& words,
                    const Matrix<S>& vectors) {
  detail::write_file(path, [&](std::ostream& stream) { write_word2vec(stream, words, vectors); });
}

/// Reads that format, with the words as `row_names`.
template <Real S>
Table<S> read_word2vec(std::istream& stream) {
  detail::LineReader reader(stream);
  if (!reader.next_line()) reader.fail("the file is empty");
  const Index words = reader.integer("the number of words, which starts a word2vec file,", 0, Index{1} << 40);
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

template <Real S>
Table<S> read_word2vec(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_word2vec<S>(stream); });
}

}  // namespace latent

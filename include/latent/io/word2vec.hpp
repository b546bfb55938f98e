#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <istream>
#include <latent/io/csv.hpp>
#include <latent/io/files.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/write_csv.hpp>
#include <ostream>
#include <string>
#include <vector>

namespace latent {

/// Writes word2vec's text format: the numbers of words and dimensions, then each word and its vector on a line.
template <Real S>
void write_word2vec(std::ostream& stream, const std::vector<std::string>& words, const Matrix<S>& vectors) {
  require(std::ssize(words) == vectors.rows(), "there are ", words.size(), " words, but ", vectors.rows(), " vectors");
  stream << concat(vectors.rows(), ' ', vectors.cols(), '\n');
  for (Index w = 0; w < vectors.rows(); ++w) {
    require(!words[w].empty() && words[w].find_first_of(" \t\r\n") == std::string::npos, "word ", w, " is ",
            excerpt(words[w]), ", but this format needs words without blanks");
    stream << words[w];
    for (const S value : vectors.row(w)) stream << ' ' << shortest(value);
    stream << '\n';
  }
}

/// Writes the file whole or not at all.
template <Real S>
void write_word2vec(const std::filesystem::path& path, const std::vector<std::string>& words,
                    const Matrix<S>& vectors) {
  detail::write_file(path, [&](std::ostream& stream) { write_word2vec(stream, words, vectors); });
}

/// Reads that format, or GloVe's, which lacks the first line, with the words as `row_names`.
template <Real S>
Table<S> read_word2vec(std::istream& stream);

template <Real S>
Table<S> read_word2vec(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_word2vec<S>(stream); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/io/detail/word2vec-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

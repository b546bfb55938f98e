#pragma once

#include <latent/io/files.hpp>
#include <latent/io/line_reader.hpp>
#include <string>
#include <vector>

namespace latent {

struct NamedSequences {
  std::vector<std::string> names = {};
  std::vector<std::string> letters = {};
};

/// Reads FASTA: for each sequence a line ">name", then its letters on any number of lines. Blanks among the letters are
/// dropped, and so are lines that start with ; and any above the first name.
inline NamedSequences read_fasta(std::istream& stream) {
  detail::LineReader reader(stream, ";");
  NamedSequences sequences;
  while (reader.next_line()) {
    if (const std::string_view line = detail::trim(reader.rest()); line.starts_with('>')) {
      sequences.names.emplace_back(detail::trim(line.substr(1)));
      sequences.letters.emplace_back();
    } else {
      while (!sequences.names.empty() && !reader.at_line_end()) sequences.letters.back() += reader.field("letters");
    }
  }
  if (sequences.names.empty()) reader.fail("the file has no line that starts with >, so it is not FASTA");
  return sequences;
}

inline NamedSequences read_fasta(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_fasta(stream); });
}

}  // namespace latent

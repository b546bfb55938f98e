#pragma once

#include <istream>
#include <latent/io/fasta.hpp>
#include <latent/io/line_reader.hpp>
#include <string_view>

namespace latent {

LATENT_LINKED NamedSequences read_fasta(std::istream& stream) {
  LineReader reader(stream, ";");
  NamedSequences sequences;
  while (reader.next_line()) {
    if (const std::string_view line = trim(reader.rest()); line.starts_with('>')) {
      sequences.names.emplace_back(trim(line.substr(1)));
      sequences.letters.emplace_back();
    } else {
      while (!sequences.names.empty() && !reader.at_line_end()) sequences.letters.back() += reader.field("letters");
    }
  }
  if (sequences.names.empty()) reader.fail("the file has no line that starts with >, so it is not FASTA");
  return sequences;
}

}  // namespace latent

#pragma once

#include <istream>
#include <latent/io/line_reader.hpp>
#include <latent/io/vocabulary.hpp>
#include <string>
#include <vector>

namespace latent {

LATENT_LINKED std::vector<std::string> read_vocabulary(std::istream& stream) {
  std::vector<std::string> words;
  for (LineReader reader(stream); reader.next_line();) words.emplace_back(trim(reader.rest()));
  return words;
}

}  // namespace latent

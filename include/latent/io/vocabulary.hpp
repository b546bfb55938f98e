#pragma once

#include <latent/io/files.hpp>
#include <latent/io/line_reader.hpp>
#include <string>
#include <vector>

namespace latent {

/// Reads a word from each line that is not blank, without the blanks around it.
inline std::vector<std::string> read_vocabulary(std::istream& stream) {
  std::vector<std::string> words;
  for (detail::LineReader reader(stream); reader.next_line();) words.emplace_back(detail::trim(reader.rest()));
  return words;
}

inline std::vector<std::string> read_vocabulary(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_vocabulary(stream); });
}

}  // namespace latent

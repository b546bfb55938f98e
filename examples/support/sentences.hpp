#pragma once

#include <filesystem>
#include <latent/core/types.hpp>
#include <string>
#include <vector>

namespace examples {

struct NumberedText {
  /// The commonest first.
  std::vector<std::string> vocabulary = {};
  /// For each line, its words' numbers, and -1 for those left out.
  std::vector<std::vector<int>> sentences = {};
};

/// Reads UTF-8 text, which may be gzipped, a sentence a line. Words used under `min_count` times are left out.
NumberedText read_sentences(const std::filesystem::path& path, latent::Index min_count, latent::Index max_words);

}  // namespace examples

#pragma once

#include <array>
#include <filesystem>
#include <latent/core/types.hpp>
#include <string>
#include <unordered_map>
#include <vector>

namespace examples {

/// Names, numbered in the order in which they are met. Letter case matters.
struct Ids {
  latent::Index add(const std::string& name);

  std::vector<std::string> names = {};
  std::unordered_map<std::string, latent::Index> numbers = {};
};

struct NamedPair {
  std::string first = {};
  std::string second = {};
  /// 1 if the file has none.
  double value = 1;
  latent::Index line = 0;
};

struct PairList {
  std::vector<NamedPair> pairs = {};
  bool has_values = false;
  /// Of the two columns of names, or empty.
  std::array<std::string, 2> headings = {};
};

/// Reads rows of two names and perhaps a number, and says what it leaves out: titles, a header, comments and further
/// columns. A header is found if it uses the usual words, or is text where the rows have numbers; or else it must be
/// declared.
PairList read_pairs(const std::filesystem::path& path, bool has_header);

}  // namespace examples

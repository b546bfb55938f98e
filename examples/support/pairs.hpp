#pragma once

#include <array>
#include <filesystem>
#include <latent/core/types.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "support/table_options.hpp"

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
  /// The headings of the names and of any value, in lower case, and where they stand among how many columns.
  std::vector<std::string> headings = {};
  std::vector<latent::Index> columns = {};
  latent::Index width = 0;
  /// Of a Matrix Market file, or zeros.
  std::array<latent::Index, 2> shape = {};
};

/// Reads rows of two names and perhaps a number from a table, a NetworkX edge list or Matrix Market, and says what it
/// sets aside. A header's usual words choose the columns, unless the options do. A file of queries is laid out `like`
/// the ratings, if it has their headings or their width.
PairList read_pairs(const std::filesystem::path& path, TableOptions options, const PairList* like = nullptr);

}  // namespace examples

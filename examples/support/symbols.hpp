#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/table_options.hpp"

namespace examples {

struct SymbolOptions {
  /// Symbols are words, not characters. A file of nothing but short whole numbers is always read so.
  bool words = false;
  /// All lines are one sequence. So they are anyway if each holds one symbol.
  bool join = false;
  bool keep_case = false;
  TableOptions table = {};
};

struct Symbols {
  std::vector<std::vector<int>> sequences = {};
  /// In order of length, then of bytes, so that numbers ascend.
  std::vector<std::string> names = {};
};

/// Reads text with a sequence on each line that is not blank, FASTA, or a table with a header. It may be gzipped.
Symbols read_symbols(const std::filesystem::path& path, const SymbolOptions& options);

}  // namespace examples

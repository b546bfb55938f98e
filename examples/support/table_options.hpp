#pragma once

#include <CLI/CLI.hpp>
#include <latent/io/frame.hpp>
#include <string>
#include <vector>

namespace examples {

struct TableOptions {
  latent::CsvOptions csv = {};
  bool transpose = false;
  /// Empty for UTF-8.
  std::string encoding = {};

  [[nodiscard]] bool rearranges() const { return transpose || !csv.columns.empty() || !csv.ignored.empty(); }
};

/// Adds the options that every program has for the tables that it reads.
void add_table_options(CLI::App& app, TableOptions& options);

void print_set_aside(const std::vector<latent::SetAside>& parts);

}  // namespace examples

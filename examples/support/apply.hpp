#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <latent/io/csv.hpp>
#include <latent/io/model_files.hpp>
#include <string>
#include <vector>

#include "support/results.hpp"
#include "support/table_options.hpp"

/// Saving a model among a program's results, and applying it to new rows.
namespace examples {

/// Adds --apply, which rules out the options of a fit. With it, --output names a CSV file.
void add_apply_option(CLI::App& app, std::string& folder, const std::string& gives,
                      const std::vector<std::string>& fit_options);

/// The names of the files that `add_model` adds for a model like this one, after the `others`.
template <latent::SavedModel Model>
std::vector<std::string> with_model_files(std::vector<std::string> others, const Model& model = {}) {
  others.emplace_back("labels.txt");
  for (const auto& [name, content] : latent::model_files(model)) others.push_back(name);
  return others;
}

/// What a program knows of its model beyond the library's fields.
struct Labels {
  /// Of the model's columns, symbols or items, so that new data can be matched to them.
  std::vector<std::string> names = {};
  /// The options that --apply must repeat.
  std::string settings = {};
};

void add_files(Results& results, const std::map<std::string, std::string>& files, const Labels& labels);

template <latent::SavedModel Model>
void add_model(Results& results, const Model& model, const std::vector<std::string>& names,
               const std::string& settings = {}) {
  add_files(results, latent::model_files(model), {names, settings});
}

/// None for a model that the library saved, even over a program's.
Labels load_labels(const std::filesystem::path& folder);

/// A table's columns in the model's order. If either has no headings, they must be in that order already.
latent::Table<double> read_like_model(const std::filesystem::path& path, const TableOptions& options,
                                      const std::filesystem::path& folder);

/// The file that --apply writes: --output, or else `usual`.
Results applied_results(const std::string& program, const OutputOptions& options, const std::string& usual);

/// Columns are named by a word and their number.
latent::Table<double> numbered_table(latent::Matrix<double> values, const std::string& word, int first,
                                     std::vector<std::string> row_names = {});

/// Writes the table as the one result.
void save_table(Results& results, const latent::Table<double>& table);

}  // namespace examples

#include "support/apply.hpp"

#include <iomanip>
#include <iostream>
#include <latent/io/write_csv.hpp>

#include "support/input.hpp"
#include "support/matrix.hpp"

namespace examples {

namespace {

using latent::Index;

/// The last word of a model.txt.
std::string checksum_in(std::string_view text) {
  return std::string(latent::trim(text.substr(text.rfind(' ') + 1), "\r\n"));
}

/// Columns with no headings are named by their places, of which a few may have been left out.
bool are_places(const std::vector<std::string>& names) {
  constexpr Index most_left_out = 10;
  return std::ranges::all_of(names, [&](const std::string& name) {
    const Index place = latent::parse<Index>(name).value_or(0);
    return 0 < place && place <= std::ssize(names) + most_left_out;
  });
}

}  // namespace

void add_apply_option(CLI::App& app, std::string& folder, const std::string& gives,
                      const std::vector<std::string>& fit_options) {
  CLI::Option* const apply =
      app.add_option("--apply", folder, "A folder of results, whose model gives " + gives + " in the file --output");
  apply->check(CLI::ExistingDirectory);
  for (const std::string& name : fit_options) apply->excludes(name);
}

void add_files(Results& results, const std::map<std::string, std::string>& files, const Labels& labels) {
  for (const auto& file : files) results.add(file.first, [&](std::ostream& out) { out << file.second; });
  results.add("labels.txt", [&](std::ostream& out) {
    out << checksum_in(files.at("model.txt")) << ' ' << std::quoted(labels.settings) << '\n';
    for (const std::string& name : labels.names) out << std::quoted(name) << '\n';
  });
}

Labels load_labels(const std::filesystem::path& folder) {
  Labels labels;
  std::string checksum;
  std::ifstream stream(folder / "labels.txt", std::ios::binary);
  stream >> checksum >> std::quoted(labels.settings);
  for (std::string name; stream >> std::quoted(name);) labels.names.push_back(name);
  const std::string current = checksum_in(read_bytes(folder / "model.txt"));
  return current == checksum || current == "none" ? labels : Labels();
}

latent::Table<double> read_like_model(const std::filesystem::path& path, const TableOptions& options,
                                      const std::filesystem::path& folder) {
  latent::Table<double> table = read_dense_table(path, options);
  const std::vector<std::string> labels = load_labels(folder).names;
  const bool goes_by_order = labels.empty() || (labels.size() == table.column_names.size() &&
                                                (are_places(labels) || are_places(table.column_names)));
  if (labels != table.column_names && !goes_by_order) {
    latent::Matrix<double> values(table.values.rows(), labels.size());
    latent::naming_file(path, [&] {
      for (Index j = 0; j < values.cols(); ++j) values.col(j) = take_column(table, labels[j]);
    });
    for (const std::string& name : table.column_names)
      std::cout << "Set aside column " << latent::excerpt(name) << ": not in the model\n";
    table = {values, labels, table.row_names};
  }
  print_columns(table);
  return table;
}

Results applied_results(const std::string& program, const OutputOptions& options, const std::string& usual) {
  return Results::in_file(program, {options.is_given ? options.path : usual, options.force});
}

latent::Table<double> numbered_table(latent::Matrix<double> values, const std::string& word, int first,
                                     std::vector<std::string> row_names) {
  latent::Table<double> table{std::move(values), {}, std::move(row_names)};
  for (Index j = 0; j < table.values.cols(); ++j) table.column_names.push_back(latent::concat(word, ' ', first + j));
  return table;
}

void save_table(Results& results, const latent::Table<double>& table) {
  results.add([&](std::ostream& out) { latent::write_csv(out, table); });
  results.commit();
}

}  // namespace examples

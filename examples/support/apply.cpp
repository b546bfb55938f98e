#include "support/apply.hpp"

#include <iomanip>
#include <iostream>
#include <latent/io/write_csv.hpp>

#include "support/matrix.hpp"

namespace examples {

using latent::Index;

void add_apply_option(CLI::App& app, std::string& folder, const std::string& gives,
                      const std::vector<std::string>& fit_options) {
  CLI::Option* const apply =
      app.add_option("--apply", folder, "A folder of results, whose model gives " + gives + " in the file --output");
  for (const std::string& name : fit_options) apply->excludes(name);
}

void add_files(Results& results, const std::map<std::string, std::string>& files,
               const std::vector<std::string>& labels) {
  for (const auto& file : files) results.add(file.first, [&](std::ostream& out) { out << file.second; });
  results.add("labels.txt", [&](std::ostream& out) {
    for (const std::string& label : labels) out << std::quoted(label) << '\n';
  });
}

std::vector<std::string> load_labels(const std::filesystem::path& folder) {
  std::vector<std::string> labels;
  std::ifstream stream(folder / "labels.txt", std::ios::binary);
  for (std::string label; stream >> std::quoted(label);) labels.push_back(label);
  return labels;
}

latent::Table<double> read_like_model(const std::filesystem::path& path, const TableOptions& options,
                                      const std::filesystem::path& folder) {
  latent::Table<double> table = read_dense_table(path, options);
  const std::vector<std::string> labels = load_labels(folder);
  std::vector<std::string> places(table.values.cols());
  for (std::size_t j = 0; j < places.size(); ++j) places[j] = std::to_string(j + 1);
  const bool goes_by_order =
      labels.empty() || (labels.size() == places.size() && (labels == places || table.column_names == places));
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

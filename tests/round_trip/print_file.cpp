// Reads each file that standard input names, as the programs would, and prints it as a line of JSON.
#include <iostream>

#include "support/matrix.hpp"
#include "support/pairs.hpp"

namespace {

std::string json(const std::string& text) {
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    quoted += c < ' ' || c == '"' || c == '\\' ? latent::concat("\\u00", c / 16, "0123456789abcdef"[c % 16])
                                               : std::string(1, static_cast<char>(c));
  }
  return quoted + '"';
}

std::string json(double number) { return std::isnan(number) ? "NaN" : latent::shortest(number); }

std::string json(const examples::NamedPair& pair) {
  return latent::concat('[', json(pair.first), ',', json(pair.second), ',', json(pair.value), ']');
}

template <class Items>
std::string json_list(const Items& items) {
  std::string list;
  for (const auto& item : items) list += (list.empty() ? "" : ",") + json(item);
  return '[' + list + ']';
}

/// `how` holds p for pairs, h or n to declare a header or none, and any decimal mark.
std::string read_as_json(const std::string& how, const std::string& path) try {
  const auto has = [&](char letter) { return how.find(letter) != std::string::npos; };
  examples::TableOptions options{{.decimal = has(',') ? ',' : has('.') ? '.' : '\0', .allow_missing = !has('p')}};
  if (has('h') || has('n')) options.csv.header = has('h') ? latent::Header::present : latent::Header::absent;
  if (has('p')) return "{\"pairs\":" + json_list(examples::read_pairs(path, options).pairs) + '}';
  const latent::Table<double> table = examples::read_dense_table(path, options);
  return latent::concat("{\"values\":", json_list(table.values.reshaped<Eigen::RowMajor>()),
                        ",\"columns\":", json_list(table.column_names), ",\"rows\":", json_list(table.row_names), '}');
} catch (const latent::InvalidInput& error) {
  return "{\"error\":" + json(std::string(error.what())) + '}';
}

}  // namespace

int main() try {
  std::ostream out(std::cout.rdbuf(nullptr));  // the readers' remarks are not wanted
  for (std::string how, path; std::cin >> how >> path;) out << read_as_json(how, path) << std::endl;
  return 0;
} catch (...) {
  return 1;
}

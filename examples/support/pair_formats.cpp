#include "support/pair_formats.hpp"

#include <iostream>
#include <latent/io/matrix_market.hpp>

#include "support/input.hpp"

namespace examples {
namespace {

using latent::Index;
using latent::require;
constexpr std::size_t absent = std::string_view::npos;

std::size_t find_attributes(std::string_view line) { return std::min(line.find("{'"), line.find("{}")); }

/// Blank lines and comments stay, so that the lines keep their numbers.
latent::Text without_attributes(const latent::Text& text, char separator) {
  std::cout << "Of the edges' attributes, only weights are used.\n";
  constexpr std::string_view key = "'weight':";
  const bool is_weighted = text.view().find(key) != absent;
  std::string table;
  std::istringstream stream = stream_of(text);
  Index number = 0;
  for (std::string line; std::getline(stream, line); table += line + '\n') {
    ++number;
    const std::size_t start = find_attributes(line);
    if (start == absent) continue;
    require(std::ranges::count(line.substr(0, start), separator) <= 2, "line ", number,
            ": it has more than two names; if they hold blanks, write the list with another delimiter");
    const std::size_t at = line.find(key, start);
    std::string weight =
        at == absent ? "1" : line.substr(at + key.size(), line.find_first_of(",})", at) - at - key.size());
    weight.erase(0, weight.find('(') + 1);  // as in np.float64(2.0)
    line.replace(start, absent, is_weighted ? latent::trim(weight) : "");
  }
  return latent::Text(std::move(table));
}

}  // namespace

latent::Text as_delimited(latent::Text text, latent::CsvOptions& options) {
  const std::string_view all = latent::trim(text.view(), " \t\n");
  const std::string_view last = all.substr(all.rfind('\n') + 1);
  if (const std::size_t brace = find_attributes(last); last.ends_with('}') && brace != absent && brace > 0) {
    if (options.separator == 0) options.separator = last[brace - 1];
    return without_attributes(text, options.separator);
  }
  if (options.separator != 0 || last.find_first_of("\t,;|") != absent) return text;
  if (last.find(' ') != absent && all.substr(0, 1U << 16U).find('\t') == absent && !last.starts_with('#'))
    options.separator = ' ';
  if (last.find(' ') != absent || last.find("::") == absent) return text;
  std::string table(text.view());
  for (std::size_t at = 0; (at = table.find("::", at)) != absent;) table.replace(at, 2, " \t");
  return latent::Text(std::move(table));
}

PairList pairs_of_matrix(const latent::Text& text) {
  const bool is_pattern =
      latent::ascii_lower(text.view().substr(0, text.view().find('\n'))).find("pattern") != std::string::npos;
  std::istringstream stream = stream_of(text);
  const latent::SparseMatrix<double> matrix = latent::read_matrix_market<double>(stream);
  PairList list{.has_values = !is_pattern, .shape = {matrix.rows(), matrix.cols()}};
  for (Index i = 0; i < matrix.rows(); ++i) {
    for (latent::SparseMatrix<double>::InnerIterator entry(matrix, i); entry; ++entry)
      list.pairs.push_back({std::to_string(i + 1), std::to_string(entry.col() + 1), entry.value()});
  }
  require(!list.pairs.empty(), "it has no entries");
  return list;
}

}  // namespace examples

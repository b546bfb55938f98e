#include "support/pairs.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <latent/io/matrix_market.hpp>
#include <regex>

#include "support/input.hpp"
#include "support/matrix.hpp"

namespace examples {
namespace {

using latent::ColumnType;
using latent::Frame;
using latent::Index;
using latent::require;

/// For the two names and the value, the headings that surely mean them, and those that do if no other does.
const std::array<std::array<std::regex, 2>, 3> usual_headings{
    {{std::regex("#?((user|source|from|src)[ _.]?(node)?[ _.]?(id)?|(node|id)_?1)"),
      std::regex("(user|source|from).*")},
     {std::regex("(item|movie|product|target|to|dst|destination)[ _.]?(node)?[ _.]?(id)?|(node|id)_?2"),
      std::regex("(item|movie|product|target).*")},
     {std::regex("(rating|score|value|weight|star)s?"), std::regex(".*(rating|score|value|weight).*")}}};
const std::regex never_meant("(time|date|year).*|id|");

bool matches(const std::string& heading, const std::regex& pattern) {
  return heading.size() < 100 && std::regex_match(latent::ascii_lower(heading), pattern);
}

bool is_usual_header(const std::vector<std::string>& cells) {
  const auto has = [&](int role) {
    return std::ranges::any_of(cells, [&](const std::string& cell) {
      return matches(cell, usual_headings[role][0]) ||
             (matches(cell, usual_headings[role][1]) && cell.find_first_of("0123456789") == std::string::npos);
    });
  };
  return has(0) && has(1);
}

/// The columns of the two names, and of any value. Those that no heading settles are taken in order.
std::vector<Index> find_roles(const Frame& frame) {
  std::vector<Index> open = frame.chosen({ColumnType::number, ColumnType::text});
  const auto has_heading = [&](const std::regex& pattern) {
    return [&](Index j) { return matches(frame.headings()[j], pattern); };
  };
  const auto settle = [&](std::vector<Index>& role, const std::regex& pattern) {
    if (role.empty()) std::ranges::copy_if(open, std::back_inserter(role), has_heading(pattern));
    std::erase_if(open, has_heading(pattern));
  };
  if (open.size() < 2) open = frame.chosen({ColumnType::index, ColumnType::number, ColumnType::text});
  std::array<std::vector<Index>, 3> roles;
  for (const int doubt : {0, 1}) {
    for (const int role : {2, 0, 1}) settle(roles[role], usual_headings[role][doubt]);
  }
  const std::size_t unnamed = (roles[0].empty() ? 1 : 0) + (roles[1].empty() ? 1 : 0);
  if (frame.has_header() && open.size() > unnamed) std::erase_if(open, has_heading(never_meant));
  if (!frame.has_header()) open.resize(std::min<std::size_t>(open.size(), 3));
  // Text after the names is no value, and what follows a known value is no name.
  while (open.size() > unnamed &&
         (roles[2].empty() ? frame.type(open.back()) == ColumnType::text : unnamed == 0 || open.back() > roles[2][0]))
    open.pop_back();
  if (unnamed == 0) std::erase_if(open, [&](Index j) { return j < roles[1][0] || frame.type(j) == ColumnType::text; });
  std::vector<Index> columns;
  for (std::vector<Index>& role : roles) {
    if (role.empty() && !open.empty()) role = {open.front()}, open.erase(open.begin());
    require(role.size() < 2,
            "its header does not say which columns to use; name the two names and any value with --columns");
    columns.insert(columns.end(), role.begin(), role.end());
  }
  require(open.empty(),
          "its header does not say which columns to use; name the two names and any value with --columns");
  require(!roles[0].empty() && !roles[1].empty(), "line ", frame.line(0), ": must have two names");
  return columns;
}

/// MovieLens parts cells by ::, and NetworkX ends a line with the edge's attributes, as {'weight': 2}.
latent::Text as_delimited(latent::Text text, latent::CsvOptions& options) {
  const std::string_view top = latent::trim(text.view().substr(0, text.view().find('\n')));
  const std::size_t brace = std::min(top.find("{'"), top.find("{}"));
  const bool has_attributes = top.ends_with('}') && brace != std::string::npos && brace > 0;
  if (!has_attributes && (top.find("::") == std::string::npos || top.find_first_of("\t,;") != std::string::npos))
    return text;
  if (options.separator == 0) options.separator = has_attributes ? top[brace - 1] : '\t';
  const bool is_weighted = text.view().find("'weight':") != std::string::npos;
  std::string table;
  std::istringstream stream = stream_of(text);
  for (std::string line; std::getline(stream, line); table += line + '\n') {
    for (std::size_t at = 0; !has_attributes && (at = line.find("::", at)) != std::string::npos;)
      line.replace(at, 2, "\t");
    const std::size_t start = std::min(line.find("{'"), line.find("{}"));
    if (!has_attributes || start == std::string::npos) continue;
    const std::size_t key = line.find("'weight':", start);
    std::string weight =
        key == std::string::npos ? "1" : line.substr(key + 9, line.find_first_of(",})", key) - key - 9);
    weight.erase(0, weight.find('(') + 1);  // as in np.float64(2.0)
    line.replace(start, std::string::npos, is_weighted ? latent::trim(weight) : "");
  }
  if (has_attributes) std::cout << "Of the edges' attributes, only weights are used.\n";
  return latent::Text(std::move(table));
}

std::vector<std::string> names_in(const Frame& frame, Index j) {
  std::vector<std::string> names = frame.text(j);
  for (Index i = 0; i < frame.rows(); ++i) {
    const double id = frame.type(j) == ColumnType::number ? frame.value(i, j) : 0.5;
    require(!names[i].empty() && !(std::isnan(id) && latent::is_missing(names[i])), "line ", frame.line(i),
            ": a name is missing");
    // NumPy and R spell 100000 as 1e+05, and pandas may as 100000.0.
    if (id == std::floor(id) && std::abs(id) < 0x1p53 &&
        (names[i].ends_with(".0") || names[i].find('+', 1) != std::string::npos))
      names[i] = std::to_string(std::llround(id));
  }
  return names;
}

PairList pairs_of(const Frame& frame, bool is_ordered) {
  const std::vector<Index> columns = is_ordered ? frame.chosen({}) : find_roles(frame);
  require(columns.size() == 2 || columns.size() == 3,
          "--columns must name two columns of names, and perhaps one of values");
  require(is_ordered || frame.has_header() || frame.cols() <= 3 || frame.cols() != frame.rows(),
          "it looks like a square matrix, but must list a pair on each line; if it does, pass --columns 1,2,3");
  const auto heading = [&](Index c) { return frame.headings()[columns[c]]; };
  PairList list{{}, columns.size() == 3, {latent::ascii_lower(heading(0)), latent::ascii_lower(heading(1))}};
  const latent::Matrix<double> values =
      list.has_values ? frame.numbers({columns[2]}) : latent::Matrix<double>::Ones(frame.rows(), 1);
  // Seconds since 1970, from 1979 on.
  require(is_ordered || matches(list.has_values ? heading(2) : "", usual_headings[2][1]) || values.minCoeff() < 3e8,
          "column ", columns.back() + 1, " could hold times or values; pass --columns with it or without it");
  print_set_aside(frame.set_aside(columns));
  if (frame.has_header()) {
    std::cout << "The names are " << latent::excerpt(heading(0)) << " and " << latent::excerpt(heading(1))
              << (list.has_values ? ", and the value is " + latent::excerpt(heading(2)) : ", with no value") << ".\n";
  }
  std::vector<std::string> firsts = names_in(frame, columns[0]);
  std::vector<std::string> seconds = names_in(frame, columns[1]);
  list.pairs.reserve(frame.rows());
  for (Index i = 0; i < frame.rows(); ++i)
    list.pairs.push_back({std::move(firsts[i]), std::move(seconds[i]), values(i, 0), frame.line(i)});
  return list;
}

/// Rows and columns are named by their numbers, from 1.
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

}  // namespace

Index Ids::add(const std::string& name) {
  const auto [place, is_new] = numbers.try_emplace(name, std::ssize(names));
  if (is_new) names.push_back(name);
  return place->second;
}

PairList read_pairs(const std::filesystem::path& path, TableOptions options, const PairList* like) {
  options.csv.is_header = [&](const std::vector<std::string>& cells) {
    return is_usual_header(cells) ||
           (like != nullptr && !like->headings[0].empty() && std::ranges::count(cells, like->headings[0]) > 0 &&
            std::ranges::count(cells, like->headings[1]) > 0);
  };
  PairList list = latent::naming_file(path, [&] {
    latent::Text text = read_text(path, options.encoding);
    if (is_matrix_market(path, text.view())) return pairs_of_matrix(text);
    text = as_delimited(std::move(text), options.csv);
    return pairs_of(Frame(std::move(text), options.csv), !options.csv.columns.empty());
  });
  for (NamedPair& pair : list.pairs) {
    if (options.transpose) std::swap(pair.first, pair.second);
  }
  return list;
}

}  // namespace examples

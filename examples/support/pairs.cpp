#include "support/pairs.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>

#include <regex>

#include "support/input.hpp"
#include "support/matrix.hpp"
#include "support/pair_formats.hpp"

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
  std::vector<Index> open = frame.has_header() ? frame.chosen({ColumnType::number, ColumnType::text})
                                               : frame.chosen({ColumnType::number, ColumnType::text, ColumnType::date});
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
  const bool unused_before_value = !open.empty() && !roles[2].empty() && open[0] < roles[2][0];
  // Text after the names is no value, and what follows a known value is no name.
  while (open.size() > unnamed &&
         (roles[2].empty() ? frame.type(open.back()) == ColumnType::text : unnamed == 0 || open.back() > roles[2][0]))
    open.pop_back();
  // A name that follows the value, while a column before the value goes unused, is likelier a remark on the pair.
  bool is_settled =
      unnamed > 0 || roles[2].empty() || !unused_before_value || std::max(roles[0][0], roles[1][0]) < roles[2][0];
  if (unnamed == 0) std::erase_if(open, [&](Index j) { return j < roles[1][0] || frame.type(j) == ColumnType::text; });
  std::vector<Index> columns;
  for (std::vector<Index>& role : roles) {
    if (role.empty() && !open.empty()) {
      role = {open.front()};
      open.erase(open.begin());
    }
    is_settled = is_settled && role.size() < 2;
    columns.insert(columns.end(), role.begin(), role.end());
  }
  require(is_settled && open.empty(),
          "its header does not say which columns to use; name the two names and any value with --columns");
  require(!roles[0].empty() && !roles[1].empty(), "line ", frame.line(0), ": must have two names");
  return columns;
}

std::vector<std::string> names_in(const Frame& frame, Index j) {
  std::vector<std::string> names = frame.text(j);
  for (Index i = 0; i < frame.rows(); ++i) {
    const double id = frame.value(i, j);
    const bool is_numbered = frame.type(j) == ColumnType::number;
    require(is_numbered ? !latent::is_missing(names[i]) : !names[i].empty(), "line ", frame.line(i),
            ": a name is missing");
    // NumPy and R spell 100000 as 1e+05, and pandas may as 100000.0.
    if (is_numbered && id == std::floor(id) && std::abs(id) < 0x1p53 &&
        (names[i].ends_with(".0") || names[i].find('+', 1) != std::string::npos))
      names[i] = std::to_string(std::llround(id));
  }
  return names;
}

/// Empty if the queries are laid out in another way than the ratings.
std::vector<Index> columns_like(const Frame& frame, const PairList& ratings) {
  std::vector<Index> columns;
  for (const std::string& heading : ratings.headings) {
    const auto found = std::ranges::find(frame.headings(), heading, latent::ascii_lower);
    if (heading.empty() || found == frame.headings().end()) break;
    columns.push_back(found - frame.headings().begin());
  }
  return columns.size() >= 2                                    ? columns
         : !frame.has_header() && frame.cols() == ratings.width ? ratings.columns
                                                                : std::vector<Index>();
}

/// With no `columns`, it finds them.
PairList pairs_of(const Frame& frame, std::vector<Index> columns) {
  const bool is_ordered = !columns.empty();
  if (!is_ordered) columns = find_roles(frame);
  require(columns.size() == 2 || columns.size() == 3,
          "--columns must name two columns of names, and perhaps one of values");
  require(is_ordered || frame.has_header() || frame.cols() <= 3 || frame.cols() != frame.rows(),
          "it looks like a square matrix, but must list a pair on each line; if it does, pass --columns 1,2,3");
  const auto heading = [&](Index c) { return frame.headings()[columns[c]]; };
  PairList list{.has_values = columns.size() == 3, .columns = columns, .width = frame.cols()};
  for (const Index j : columns) list.headings.push_back(latent::ascii_lower(frame.headings()[j]));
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

}  // namespace

Index Ids::add(const std::string& name) {
  const auto [place, is_new] = numbers.try_emplace(name, std::ssize(names));
  if (is_new) names.push_back(name);
  return place->second;
}

PairList read_pairs(const std::filesystem::path& path, TableOptions options, const PairList* like) {
  if (like != nullptr) options.csv.columns = options.csv.ignored = {};
  options.csv.is_header = [&](const std::vector<std::string>& cells) {
    const auto has = [&](int c) {
      return !like->headings[c].empty() && std::ranges::count(cells, like->headings[c]) > 0;
    };
    return is_usual_header(cells) || (like != nullptr && like->width > 0 && has(0) && has(1));
  };
  PairList list = latent::naming_file(path, [&] {
    latent::Text text = read_text(path, options.encoding);
    if (is_matrix_market(path, text.view())) return pairs_of_matrix(text);
    text = as_delimited(std::move(text), options.csv);
    const Frame frame(std::move(text), options.csv);
    return pairs_of(frame, like != nullptr               ? columns_like(frame, *like)
                           : options.csv.columns.empty() ? std::vector<Index>()
                                                         : frame.chosen({}));
  });
  for (NamedPair& pair : list.pairs) {
    if (options.transpose) std::swap(pair.first, pair.second);
  }
  return list;
}

}  // namespace examples

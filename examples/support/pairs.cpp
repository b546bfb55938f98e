#include "support/pairs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <latent/io/table_layout.hpp>

#include "support/input.hpp"

namespace examples {
namespace {

using Cells = std::vector<std::string>;

/// Finds the rows of data among a file's records, and which of their cells are the two names and the value.
class PairLayout {
 public:
  PairLayout(std::vector<latent::detail::Record> all, bool has_header) : records(std::move(all)) {
    const auto is_comment = [](const auto& record) {
      return record.text.starts_with("# ") || record.text.starts_with('%') || record.text == "#";
    };
    if (const auto comments = std::erase_if(records, is_comment); comments > 0)
      std::cout << "Skipped " << comments << " lines of comments.\n";
    latent::detail::require(!records.empty(), "it has no rows");
    separator_ = latent::detail::find_separator(records);
    const Cells last = cells(std::ssize(records) - 1);
    latent::detail::require(last.size() >= 2, "line ", records.back().line, ": must have two names");
    width = std::ssize(last);
    latent::Index first = 0;
    // Only one full row is a header. Another like it is data with a bad value.
    for (bool is_full = false; !is_full && first + 1 < std::ssize(records) && is_above_data(cells(first), last);
         ++first) {
      is_full = std::ssize(cells(first)) == width && !cells(first)[0].starts_with('#');
    }
    if (has_header && (first == 0 || std::ssize(cells(first - 1)) != width)) ++first;
    for (latent::Index r = 0; r < first; ++r) {
      std::cout << "Line " << records[r].line
                << " is taken as a title or header: " << latent::detail::excerpt(records[r].text) << '\n';
      if (std::ssize(cells(r)) == width) assign_columns(cells(r));
    }
    records.erase(records.begin(), records.begin() + first);
    if (!headings[0].empty()) return;
    if (width == 2) columns[2] = -1;
    latent::detail::require(width <= 3 || width != std::ssize(records),
                            "it looks like a square matrix, but must list a pair on each line");
    if (width > 3) std::cout << "Only the first three columns are used.\n";
  }

  [[nodiscard]] Cells cells(latent::Index r) const {
    Cells result = latent::detail::split_cells(records[r].text, separator_);
    while (result.size() > 1 && result.back().empty()) result.pop_back();
    return result;
  }

  std::vector<latent::detail::Record> records;
  latent::Index width = 0;
  /// Of the two names and the value, which is -1 if there is none.
  std::array<latent::Index, 3> columns{0, 1, 2};
  std::array<std::string, 2> headings;

 private:
  static bool is_any(const std::string& cell, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, latent::detail::ascii_lower(cell)) > 0;
  }

  [[nodiscard]] bool is_above_data(const Cells& row, const Cells& last) const {
    const auto is_number = [](const std::string& cell) { return latent::detail::parse_cell(cell).has_value(); };
    if (std::ranges::any_of(row, is_number)) return false;
    if (row.size() != last.size() || row[0].starts_with('#')) return true;
    if (width > 2) return std::ranges::any_of(last, is_number) && latent::detail::is_name(row[2]);
    return (is_number(last[0]) && is_number(last[1])) ||
           (is_any(row[0], {"user", "item", "source", "from", "src", "node1", "node_1", "id1", "id_1"}) &&
            is_any(row[1],
                   {"user", "item", "movie", "target", "to", "dst", "destination", "node2", "node_2", "id2", "id_2"}));
  }

  /// Columns that the headings do not settle are taken in order, passing over an index and any times.
  void assign_columns(const Cells& header) {
    std::vector<latent::Index> unclaimed;
    columns = {-1, -1, -1};
    for (latent::Index j = 0; j < width; ++j) {
      const std::string heading = latent::detail::ascii_lower(header[j]);
      const auto starts = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(words, [&](std::string_view word) { return heading.starts_with(word); });
      };
      const int role = starts({"user", "source", "from"})                                  ? 0
                       : starts({"item", "movie", "product", "target"}) || heading == "to" ? 1
                       : is_any(heading, {"rating", "score", "value", "weight"})           ? 2
                                                                                           : -1;
      if (role >= 0 && columns[role] < 0) {
        columns[role] = j;
      } else if (!heading.empty() && !starts({"time", "date", "year"}) && (heading != "id" || width == 2)) {
        unclaimed.push_back(j);
      }
    }
    const bool names_are_known = columns[0] >= 0 && columns[1] >= 0;
    if (names_are_known) std::erase_if(unclaimed, [&](latent::Index j) { return j < columns[1] || width > 3; });
    for (latent::Index next = 0; latent::Index & column : columns) {
      if (column < 0 && next < std::ssize(unclaimed)) column = unclaimed[next++];
    }
    latent::detail::require(columns[1] >= 0 && columns[0] >= 0, "its header must have two columns of names");
    headings = {header[columns[0]], header[columns[1]]};
    std::cout << "The names are " << latent::detail::excerpt(headings[0]) << " and "
              << latent::detail::excerpt(headings[1])
              << (columns[2] < 0 ? ", with no value"
                                 : ", and the value is " + latent::detail::excerpt(header[columns[2]]))
              << ".\n";
  }

  char separator_ = ',';
};

}  // namespace

latent::Index Ids::add(const std::string& name) {
  const auto [place, is_new] = numbers.try_emplace(name, std::ssize(names));
  if (is_new) names.push_back(name);
  return place->second;
}

PairList read_pairs(const std::filesystem::path& path, bool has_header) {
  using latent::detail::require;
  return read_input(path, [&](std::istream& stream) {
    const PairLayout layout(latent::detail::read_records(stream), has_header);
    const auto [first, second, value] = layout.columns;
    PairList list{{}, value >= 0, layout.headings};
    for (latent::Index r = 0; r < std::ssize(layout.records); ++r) {
      const Cells row = layout.cells(r);
      const latent::Index line = layout.records[r].line;
      const latent::Index count = std::ssize(row);
      require(count == layout.width || (layout.width > 3 && count > std::ranges::max(layout.columns)), "line ", line,
              ": has ", count, " cells, but the last line has ", layout.width);
      require(!row[first].empty() && !row[second].empty(), "line ", line, ": a name is empty");
      const double number = list.has_values ? latent::detail::parse_cell(row[value]).value_or(HUGE_VAL) : 1;
      if (!std::isfinite(number))
        latent::detail::reject("line ", line, ": the value is ", latent::detail::excerpt(row[value]),
                               ", but must be a number");
      list.pairs.push_back({row[first], row[second], number, line});
    }
    require(!list.pairs.empty(), "it has no rows below its header");
    return list;
  });
}

}  // namespace examples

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
    while (first + 1 < std::ssize(records) && is_above_data(cells(first), last)) ++first;
    if (has_header && (first == 0 || std::ssize(cells(first - 1)) != width)) ++first;
    for (latent::Index r = 0; r < first; ++r) {
      std::cout << "Line " << records[r].line
                << " is taken as a title or header: " << latent::detail::excerpt(records[r].text) << '\n';
      if (std::ssize(cells(r)) == width) find_value_column(cells(r));
    }
    records.erase(records.begin(), records.begin() + first);
    if (width > 3)
      std::cout << "Only columns " << columns[0] + 1 << ", " << columns[1] + 1 << " and " << columns[2] + 1
                << " are used.\n";
  }

  [[nodiscard]] Cells cells(latent::Index r) const {
    Cells result = latent::detail::split_cells(records[r].text, separator_);
    while (result.size() > 1 && result.back().empty()) result.pop_back();
    return result;
  }

  std::vector<latent::detail::Record> records;
  latent::Index width = 0;
  std::array<latent::Index, 3> columns{0, 1, 2};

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
           (is_any(row[0], {"source", "from", "src", "node1", "node_1", "id1", "id_1"}) &&
            is_any(row[1], {"target", "to", "dst", "destination", "node2", "node_2", "id2", "id_2"}));
  }

  /// The names are the first two other columns that have a heading, which passes over an index.
  void find_value_column(const Cells& header) {
    const auto value = std::ranges::find_if(
        header, [](const std::string& cell) { return is_any(cell, {"rating", "weight", "value", "score"}); });
    std::vector<latent::Index> others;
    for (latent::Index j = 0; j < width; ++j) {
      if (header.begin() + j != value && !header[j].empty()) others.push_back(j);
    }
    if (value != header.end() && others.size() >= 2) columns = {others[0], others[1], value - header.begin()};
    latent::detail::require(value != header.end() || !header[0].empty(),
                            "its first column has no heading; remove it, or head the values \"weight\" or \"rating\"");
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
    PairList list{{}, layout.width > 2};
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

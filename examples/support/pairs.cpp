#include "support/pairs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <latent/io/cell_kinds.hpp>
#include <latent/io/csv.hpp>
#include <latent/io/csv_records.hpp>
#include <ranges>

#include "support/input.hpp"

namespace examples {
namespace {

using Cells = std::vector<std::string>;

/// Finds the rows of data among a file's records, and which of their cells are the two names and the value.
class PairLayout {
 public:
  PairLayout(std::vector<latent::Record> all, bool has_header) : records(std::move(all)) {
    const auto is_comment = [](const auto& record) {
      return record.text.starts_with("# ") || record.text.starts_with('%') || record.text == "#";
    };
    if (const auto comments = std::erase_if(records, is_comment); comments > 0)
      std::cout << "Skipped " << comments << " lines of comments.\n";
    latent::require(!records.empty(), "it has no rows");
    if (records.back().text.find_first_of("\t,; ") == std::string::npos) use_tabs_for_double_colons();
    separator_ = latent::find_separator(records);
    latent::drop_row_numbers(records, separator_);
    const Cells last = typical_row();
    latent::require(last.size() >= 2, "line ", records.back().line, ": must have two names");
    width = std::ssize(last);
    const latent::Index first = first_of_data(last, has_header);
    for (latent::Index r = 0; r < first; ++r) {
      std::cout << "Line " << records[r].line << " is taken as a title or header: " << latent::excerpt(records[r].text)
                << '\n';
    }
    if (first > 0 && std::ssize(cells(first - 1)) == width) assign_columns(cells(first - 1), last);
    records.erase(records.begin(), records.begin() + first);
    if (!headings[0].empty()) return;
    if (width == 2 || (is_remark(last[2]) && is_remark(cells(0).back()))) columns[2] = -1;
    if (width > 2 && columns[2] < 0) std::cout << "The third column is text, and is left out.\n";
    latent::require(width <= 3 || width != std::ssize(records),
                    "it looks like a square matrix, but must list a pair on each line");
    if (width > 3) std::cout << "Only the first three columns are used.\n";
  }

  [[nodiscard]] Cells cells(latent::Index r) const { return latent::filled_cells(records[r].text, separator_); }

  std::vector<latent::Record> records;
  latent::Index width = 0;
  /// Of the two names and the value, which is -1 if there is none.
  std::array<latent::Index, 3> columns{0, 1, 2};
  std::array<std::string, 2> headings;

 private:
  static bool starts_with_any(const std::string& cell, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(
        words, [lower = latent::ascii_lower(cell)](std::string_view word) { return lower.starts_with(word); });
  }

  static bool is_any(const std::string& cell, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, latent::ascii_lower(cell)) > 0;
  }

  /// Text that is no failed attempt at a number, as an edge's type or NetworkX's `{}`.
  static bool is_remark(const std::string& cell) {
    return latent::is_name(cell) && cell.find_first_of("0123456789:") == std::string::npos;
  }

  /// Which of the two names and the value a heading stands for, or -1.
  static int role_of(const std::string& heading) {
    if (starts_with_any(heading, {"user", "source", "from"})) return 0;
    if (starts_with_any(heading, {"item", "movie", "product", "target"}) || is_any(heading, {"to"})) return 1;
    return is_any(heading, {"rating", "score", "value", "weight"}) ? 2 : -1;
  }

  static bool heads_both_names(const Cells& row) {
    return std::ranges::count(row, 0, role_of) > 0 && std::ranges::count(row, 1, role_of) > 0;
  }

  /// As in MovieLens's files.
  void use_tabs_for_double_colons() {
    for (auto& [line, text] : records) {
      for (std::size_t at = 0; (at = text.find("::", at)) != std::string::npos;) text.replace(at, 2, "\t");
    }
  }

  /// The last row, unless the two above it agree on another width.
  [[nodiscard]] Cells typical_row() const {
    const latent::Index last = std::ssize(records) - 1;
    const auto size = [&](latent::Index back) { return cells(last - back).size(); };
    return cells(last >= 2 && size(1) == size(2) && size(1) != size(0) ? last - 1 : last);
  }

  [[nodiscard]] latent::Index first_of_data(const Cells& last, bool has_header) const {
    for (latent::Index r = 0; r < std::min<latent::Index>(10, std::ssize(records) - 1); ++r) {
      if (cells(r).size() == last.size() && heads_both_names(cells(r)) && !heads_both_names(last) &&
          std::ranges::all_of(cells(r), [](const std::string& cell) { return cell.empty() || is_remark(cell); }))
        return r + 1;
    }
    latent::Index first = 0;
    // Only one full row is a header. Another like it is data with a bad value.
    for (bool is_full = false; !is_full && first + 1 < std::ssize(records) && is_above_data(cells(first), last);
         ++first) {
      is_full = std::ssize(cells(first)) == width && !cells(first)[0].starts_with('#');
    }
    return has_header && (first == 0 || std::ssize(cells(first - 1)) != width) ? first + 1 : first;
  }

  [[nodiscard]] bool is_above_data(const Cells& row, const Cells& last) const {
    const auto is_number = [](const std::string& cell) { return latent::parse_cell(cell).has_value(); };
    if (std::ranges::any_of(row, is_number)) return false;
    if (row.size() != last.size() || row[0].starts_with('#')) return true;
    if (width > 2) return std::ranges::any_of(last, is_number) && latent::is_name(row[2]);
    return (is_number(last[0]) && is_number(last[1])) ||
           (is_any(row[0], {"user", "item", "source", "from", "src", "node1", "node_1", "id1", "id_1"}) &&
            is_any(row[1],
                   {"user", "item", "movie", "target", "to", "dst", "destination", "node2", "node_2", "id2", "id_2"}));
  }

  /// Columns that the headings do not settle are taken in order, passing over an index and any times.
  void assign_columns(const Cells& header, const Cells& last) {
    std::vector<latent::Index> unclaimed;
    columns = {-1, -1, -1};
    for (latent::Index j = 0; j < width; ++j) {
      const int role = role_of(header[j]);
      if (role >= 0 && columns[role] < 0) {
        columns[role] = j;
      } else if (!header[j].empty() && !starts_with_any(header[j], {"time", "date", "year"}) &&
                 (!is_any(header[j], {"id"}) || width == 2)) {
        unclaimed.push_back(j);
      }
    }
    const auto open_names = std::ranges::count(columns | std::views::take(2), -1);
    if (open_names == 0) std::erase_if(unclaimed, [&](latent::Index j) { return j < columns[1] || width > 3; });
    // Text after the names is no value, and what follows a known value is no name.
    while (std::ssize(unclaimed) > open_names &&
           (columns[2] >= 0 ? unclaimed.back() > columns[2] : is_remark(last[unclaimed.back()])))
      unclaimed.pop_back();
    latent::require(
        std::ssize(unclaimed) <= std::ranges::count(columns, -1) || open_names == 0,
        "its header does not say which columns to use; head them user and item, or source and target, and value");
    for (latent::Index next = 0; latent::Index & column : columns) {
      if (column < 0 && next < std::ssize(unclaimed)) column = unclaimed[next++];
    }
    latent::require(columns[1] >= 0 && columns[0] >= 0, "its header must have two columns of names");
    headings = {header[columns[0]], header[columns[1]]};
    std::cout << "The names are " << latent::excerpt(headings[0]) << " and " << latent::excerpt(headings[1])
              << (columns[2] < 0 ? ", with no value" : ", and the value is " + latent::excerpt(header[columns[2]]))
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
  using latent::require;
  return read_input(path, [&](std::istream& stream) {
    const PairLayout layout(latent::read_records(stream), has_header);
    const auto [first, second, value] = layout.columns;
    PairList list{{}, value >= 0, layout.headings};
    latent::DecimalMarks marks;
    for (latent::Index r = 0; r < std::ssize(layout.records); ++r) {
      const Cells row = layout.cells(r);
      const latent::Index line = layout.records[r].line;
      const latent::Index count = std::ssize(row);
      require(count == layout.width || (layout.width > 3 && count > std::ranges::max(layout.columns)), "line ", line,
              ": has ", count, " cells, but other lines have ", layout.width);
      require(!row[first].empty() && !row[second].empty(), "line ", line, ": a name is empty");
      const double number = list.has_values ? latent::parse_cell(row[value]).value_or(HUGE_VAL) : 1;
      if (!std::isfinite(number))
        latent::reject("line ", line, ": the value is ", latent::excerpt(row[value]), ", but must be a number");
      if (list.has_values) marks.see(row[value], line);
      list.pairs.push_back({row[first], row[second], number, line});
    }
    marks.check();
    require(!list.pairs.empty(), "it has no rows below its header");
    return list;
  });
}

}  // namespace examples

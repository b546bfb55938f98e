#pragma once

#include <algorithm>
#include <latent/io/detail/records.hpp>
#include <latent/io/table_layout.hpp>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

namespace latent::detail::csv {

/// The top of a file as one separator cuts it. Titles and headers come first, so a record's weight in any vote is its
/// place.
struct Reading {
  static constexpr std::ptrdiff_t enough_bytes = 1 << 20;
  Reading(std::string_view text, char its_separator, char decimal) : separator(its_separator) {
    constexpr Index most_records = 1000;
    constexpr Index least_records = 12;

    std::map<Index, Index> votes;
    RecordReader reader(text, separator, decimal);
    for (Record record; std::ssize(records) < most_records && reader.next(record);) {
      if (std::ssize(records) >= least_records && record.text.data() - text.data() > enough_bytes) break;
      if (record.filled() == 0) continue;

      if (reader.is_comment(record.text)) {
        if (records.empty()) comment = record;
        continue;
      }
      records.push_back(record);
      const Index support = votes[record.size()] += std::ssize(records);
      if (std::pair(support, record.size()) > std::pair(votes[width], width)) width = record.size();
    }
    for (const Record& record : records) {
      if (record.size() != width) continue;
      ++even;

      for (const Cell& cell : record.cells) {
        tally.add(cell.value.form);
        if (cell.value.is_number()) sum += cell.value.number;
      }
    }
  }

  [[nodiscard]] double agreement() const { return static_cast<double>(even) / static_cast<double>(records.size()); }
  [[nodiscard]] auto merit() const { return std::pair(agreement(), tally.numbers() - tally({Form::figure})); }

  /// How many records have this mark in a cell of bare text.
  [[nodiscard]] Index holding(char mark) const {
    const auto holds = [&](const Cell& cell) {
      return cell.escape == 0 && !cell.value.is_number() && cell.text.find(mark) != std::string_view::npos;
    };
    return std::ranges::count_if(records,
                                 [&](const Record& record) { return std::ranges::any_of(record.cells, holds); });
  }

  char separator;
  /// Without comments and empty rows.
  std::vector<Record> records;
  /// The last one above them.
  Record comment;
  /// The usual number of cells, how many records have it, and what those hold.
  Index width = 0;
  Index even = 0;
  Tally tally;
  double sum = 0;
};

/// The reading in which the most records agree in width, and then the one that finds the most numbers.
inline Reading find_separator(std::string_view text, const CsvOptions& options) {
  if (options.separator != 0) return {text, options.separator, options.decimal};
  std::optional<Reading> best;
  for (const char separator : std::string_view("\t;,| ")) {
    if (text.substr(0, Reading::enough_bytes).find(separator) == std::string_view::npos && separator != ' ') continue;
    Reading reading(text, separator, options.decimal);
    if (reading.width < 2) continue;
    const auto is_one_cell = [&](const Record& record) {
      return record.size() == 1 || parse_marked_number(record.text, ',');
    };
    if (separator == options.decimal && std::ranges::all_of(reading.records, is_one_cell)) continue;
    // Nearly any text has blanks, so they do not count if they leave another separator in nearly every row.
    if (best && separator == ' ' && 10 * reading.holding(best->separator) > 9 * std::max<Index>(reading.even - 3, 0))
      continue;
    // Blanks cut a tab-separated file into the same numbers, but they cut its headings too.
    if (best && best->tally.numbers() > 0 && reading.sum == best->sum) continue;
    if (best && best->separator == ',' && reading.merit() == best->merit() && reading.tally.numbers() > 0) {
      reject("line ", reading.records.back().line, ": the comma in ", excerpt(reading.records.back().text),
             " could part two cells or mark decimals; set CsvOptions::separator");
    }
    if (!best || reading.merit() > best->merit()) best = std::move(reading);
  }
  if (best && (best->separator != ' ' || 2 * best->tally.numbers() > best->even)) return std::move(*best);
  // One column, unless blanks cut every line alike.
  Reading whole(text, options.decimal == ',' ? ';' : ',', options.decimal);
  return best && best->agreement() >= whole.agreement() ? std::move(*best) : std::move(whole);
}

}  // namespace latent::detail::csv

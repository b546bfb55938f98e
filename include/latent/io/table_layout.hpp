#pragma once

#include <algorithm>
#include <cstdint>
#include <latent/io/csv_records.hpp>
#include <optional>
#include <string>
#include <vector>

namespace latent {

enum class Header : std::uint8_t { detect, present, absent };

struct CsvOptions {
  /// 0 finds it among tab, semicolon, bar, comma and runs of blanks.
  char separator = 0;
  /// A header of text is detected. One of numbers, such as wavelengths, looks like data and must be declared.
  Header header = Header::detect;
};

namespace detail {

/// A number with a decimal point or a decimal comma.
inline std::optional<double> parse_cell(std::string cell) {
  std::replace(cell.begin(), cell.end(), ',', '.');
  return parse<double>(cell);
}

/// Text that is neither a number, nor a number with a unit, nor the mark of a missing one.
inline bool is_name(const std::string& cell) {
  const std::string lower = ascii_lower(cell);
  if (cell.empty() || parse_cell(cell) || lower == "na" || lower == "n/a" || lower == "null") return false;
  const std::size_t digit = cell.find_first_of("0123456789");
  return digit == std::string::npos || lower.find_first_of("abcdefghijklmnopqrstuvwxyz") < digit;
}

/// Finds the table in a file's records: titles, then perhaps a header, then rows that perhaps start with a name.
class TableLayout {
 public:
  TableLayout(std::vector<Record> records, const CsvOptions& options) : records_(std::move(records)) {
    const auto comment = [](const Record& record) { return record.text.starts_with("# "); };
    std::erase_if(records_, comment);
    require(!records_.empty(), "line 1: the file holds no numbers");
    separator_ = options.separator != 0 ? options.separator : find_separator(records_);

    Index first = 0;
    while (first < std::ssize(records_) && is_title(first, options.header)) ++first;
    require(first < std::ssize(records_), "line ", records_.back().line, ": the file holds no numbers");
    const bool text_header = first > 0 && fills_table(first - 1, first);
    if (options.header == Header::present ? !text_header : options.header == Header::detect && heads_index(first))
      ++first;
    require(first < std::ssize(records_), "line ", records_.back().line, ": the file holds no rows below its header");
    if (first > 0 && fills_table(first - 1, first)) header_ = cells(first - 1);
    records_.erase(records_.begin(), records_.begin() + first);

    // A name in one row alone, above numbers, is a mistake to report.
    const auto named = [&](Index i) { return is_name(cells(i).front()); };
    const bool unnamed_index = !header_.empty() && header_.front().empty();
    row_names_ = cells(0).size() > 1 && (unnamed_index || (named(0) && named(rows() / 2) && named(rows() - 1)));
  }

  [[nodiscard]] Index rows() const { return std::ssize(records_); }
  [[nodiscard]] Index line(Index i) const { return records_[i].line; }
  [[nodiscard]] bool has_row_names() const { return row_names_; }
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }

  /// Without the empty cells that spreadsheets leave at the end.
  [[nodiscard]] std::vector<std::string> cells(Index i) const {
    std::vector<std::string> result = split_cells(records_[i].text, separator_);
    while (result.size() > 1 && result.back().empty()) result.pop_back();
    return result;
  }

 private:
  /// Holds no number, or is a line of prose above a wider table.
  [[nodiscard]] bool is_title(Index i, Header header) const {
    if (header == Header::absent) return false;
    const std::vector<std::string> row = cells(i);
    const auto numbers = std::count_if(row.begin(), row.end(), [](const auto& cell) { return parse_cell(cell); });
    const std::vector<std::string> last = cells(rows() - 1);
    const bool prose = is_name(row.front()) && !is_name(last.front()) && row.size() != last.size();
    return numbers == 0 ? std::any_of(row.begin(), row.end(), is_name) : prose;
  }

  /// Whether a record is as wide as the row below it, or lacks only a cell above the row names, as in R's files.
  [[nodiscard]] bool fills_table(Index i, Index below) const {
    const std::vector<std::string> row = cells(below);
    return cells(i).size() >= row.size() - (is_name(row.front()) ? 1 : 0) && cells(i).size() <= row.size() + 1;
  }

  /// Whether a record with an empty first cell stands above row names or row numbers, as in pandas' files.
  [[nodiscard]] bool heads_index(Index i) const {
    if (!cells(i).front().empty() || i + 1 == rows()) return false;
    const std::string top = cells(i + 1).front();
    const Index span = parse<Index>(cells(rows() - 1).front()).value_or(-1) - (top == "1" ? 1 : 0);
    return is_name(top) || ((top == "0" || top == "1") && span == rows() - i - 2);
  }

  std::vector<Record> records_;
  std::vector<std::string> header_;
  char separator_ = ',';
  bool row_names_ = false;
};

}  // namespace detail
}  // namespace latent

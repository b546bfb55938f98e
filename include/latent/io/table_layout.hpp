#pragma once

#include <algorithm>
#include <array>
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

/// Finds the table in a file's records: titles, then perhaps a header, then rows of numbers and perhaps labels.
class TableLayout {
 public:
  TableLayout(std::vector<Record> records, const CsvOptions& options) : records_(std::move(records)) {
    const std::string last_comment = drop_comments();
    require(!records_.empty(), "line 1: the file holds no numbers");
    separator_ = options.separator != 0 ? options.separator : find_separator(records_);
    // NumPy writes its header as a comment.
    if (options.header == Header::present && !last_comment.empty() && !is_title(0, options.header) &&
        split_cells(last_comment, separator_).size() == cells(0).size()) {
      records_.insert(records_.begin(), {records_.front().line - 1, last_comment});
    }
    take_header(options.header);
    find_labels();
  }

  [[nodiscard]] Index rows() const { return std::ssize(records_); }
  [[nodiscard]] Index width() const { return std::ssize(labels_); }
  [[nodiscard]] Index line(Index i) const { return records_[i].line; }
  /// Whether column j holds text, or nothing, instead of numbers.
  [[nodiscard]] bool is_label(Index j) const { return labels_[j]; }
  /// A cell for each column, or none.
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }

  /// Without the empty cells that spreadsheets leave at the end.
  [[nodiscard]] std::vector<std::string> cells(Index i) const {
    std::vector<std::string> result = split_cells(records_[i].text, separator_);
    while (result.size() > 1 && result.back().empty()) result.pop_back();
    return result;
  }

 private:
  /// Returns the text of the last comment before anything else.
  std::string drop_comments() {
    const auto comment = [](const Record& record) { return record.text.starts_with("# "); };
    const auto first_plain = std::find_if_not(records_.begin(), records_.end(), comment);
    std::string last = first_plain == records_.begin() ? "" : std::prev(first_plain)->text.substr(2);
    std::erase_if(records_, comment);
    return last;
  }

  /// Removes the records above the data, and keeps the header if one of them is it.
  void take_header(Header header) {
    Index first = 0;
    while (first < rows() && is_title(first, header)) ++first;
    require(first < rows(), "line ", records_.back().line, ": the file holds no numbers");
    const auto below_header = [&] { return first > 0 && fills_table(first - 1, first); };
    const bool header_holds_numbers =
        header == Header::present ? !below_header() : header == Header::detect && heads_index(first);
    if (header_holds_numbers) ++first;
    require(first < rows(), "line ", records_.back().line, ": the file holds no rows below its header");
    if (below_header()) {
      // Of several full rows of text, the top one holds the names and the others hold units or notes. A title with one
      // comma is two cells wide, so there the units must look like units.
      const auto is_unit = [](const std::string& cell) { return cell == "-" || cell.find_first_of("([") == 0; };
      Index top = first - 1;
      while (top > 0 && (cells(top).size() > 2 || std::ranges::any_of(cells(top), is_unit)) &&
             cells(top - 1).size() == cells(top).size())
        --top;
      header_ = cells(top);
    }
    records_.erase(records_.begin(), records_.begin() + first);
  }

  /// Judges by three rows. A name in one row alone, among numbers, is a mistake to report.
  void find_labels() {
    const std::array sample{cells(0), cells(rows() / 2), cells(rows() - 1)};
    const std::size_t width = sample[0].size();
    require(header_.size() <= width, "line ", line(0), ": the row has ", width, " cells, but the header has ",
            header_.size());
    if (!header_.empty()) header_.insert(header_.begin(), width - header_.size(), "");
    for (std::size_t j = 0; j < width; ++j) {
      const auto all = [&](const auto& test) {
        return std::ranges::all_of(sample, [&](const auto& row) { return j >= row.size() || test(row[j]); });
      };
      const bool blank = all([](const std::string& cell) { return cell.empty(); });
      const bool unnamed = !header_.empty() && header_[j].empty();
      labels_.push_back(all(is_name) || (unnamed && (blank || j == 0)));
    }
  }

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
  std::vector<bool> labels_;
};

}  // namespace detail
}  // namespace latent

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/io/cell_kinds.hpp>
#include <latent/io/csv_records.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/table_layout.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace latent::detail {

/// Whether a row's numbers rise evenly from at least 100, as years and wavelengths do.
inline bool is_ruler(const std::vector<std::string>& row) {
  std::vector<double> marks;
  for (const std::string& cell : row) {
    if (const std::optional<double> number = parse_cell(cell)) marks.push_back(*number);
  }
  if (marks.size() < 3 || !(marks[0] >= 100 && marks[1] > marks[0])) return false;
  const double slack = marks.size() < 6 ? 1e-9 : 0.1;
  const auto is_uneven = [&](double a, double b) { return !(std::abs((b - a) / (marks[1] - marks[0]) - 1) <= slack); };
  return std::adjacent_find(marks.begin(), marks.end(), is_uneven) == marks.end();
}

/// Finds the table in a file's records: titles, then perhaps a header, then rows of numbers and perhaps labels.
class TableLayout {
 public:
  TableLayout(std::vector<Record> records, const CsvOptions& options) : records_(std::move(records)) {
    const std::string last_comment = drop_comments();
    require(!records_.empty(), "line 1: the file holds no numbers");
    separator_ = options.separator != 0 ? options.separator : find_separator(records_);
    drop_row_numbers(records_, separator_);
    // NumPy writes its header as a comment.
    if (options.header == Header::present && !last_comment.empty() && !is_title(0, options.header) &&
        split_cells(last_comment, separator_).size() == cells(0).size()) {
      records_.insert(records_.begin(), {records_.front().line - 1, last_comment});
    }
    take_header(options);
    find_labels();
    ignore(options.ignored);
  }

  [[nodiscard]] Index rows() const { return std::ssize(records_); }
  [[nodiscard]] Index width() const { return std::ssize(labels_); }
  [[nodiscard]] Index line(Index i) const { return records_[i].line; }
  /// Whether column j holds text, or nothing, instead of numbers.
  [[nodiscard]] bool is_label(Index j) const { return labels_[j]; }
  [[nodiscard]] bool is_ignored(Index j) const { return ignored_[j]; }
  /// A cell for each column, or none.
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }

  [[nodiscard]] std::vector<std::string> cells(Index i) const { return filled_cells(records_[i].text, separator_); }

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
  void take_header(const CsvOptions& options) {
    const Header header = options.header;
    Index first = 0;
    while (first < rows() && is_title(first, header)) ++first;
    require(first < rows(), "line ", records_.back().line, ": the file holds no numbers");
    const auto below_header = [&] { return first > 0 && fills_table(first - 1, first); };
    const bool header_holds_numbers =
        header == Header::present
            ? !below_header()
            : header == Header::detect && (heads_index(first) || (!below_header() && names_numbers(first)));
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
    } else if (header == Header::detect) {
      refuse_doubtful_top(first, options.separator == 0);
    }
    records_.erase(records_.begin(), records_.begin() + first);
  }

  /// For a table with no header, whose first row would be this one.
  void refuse_doubtful_top(Index first, bool separator_was_found) const {
    require(!is_ruler(cells(first)) || is_ruler(cells(rows() - 1)), "line ", line(first),
            ": its numbers rise evenly, as in a header of years or wavelengths; declare it as the header, or put one "
            "above it");
    require(!separator_was_found || separator_ != ' ' ||
                !std::all_of(records_.begin() + first, records_.end(), has_doubtful_comma),
            "line ", line(first), ": the comma in ", excerpt(records_[first].text),
            " could part two cells or mark decimals; put a header above the rows");
    const auto is_two_integers = [](const Record& record) {
      return parse_cell(record.text) && record.text.find('.') == std::string::npos;
    };
    const bool could_be_one_column = separator_was_found && separator_ == ',' && first > 0 && cells(first).size() > 1 &&
                                     std::all_of(records_.begin() + first, records_.end(), is_two_integers);
    require(!could_be_one_column, "line ", line(first), ": below a single heading, ", excerpt(records_[first].text),
            " could be two numbers or one with a decimal comma; save it with decimal points, or give both columns a "
            "heading");
  }

  void ignore(const std::vector<std::string>& headings) {
    ignored_.resize(labels_.size());
    for (const std::string& heading : header_.empty() ? std::vector<std::string>() : headings) {
      const auto found = std::find_if(header_.begin(), header_.end(),
                                      [&](const std::string& own) { return ascii_lower(own) == ascii_lower(heading); });
      require(found != header_.end(), "it has no column named ", excerpt(heading));
      labels_[found - header_.begin()] = ignored_[found - header_.begin()] = true;
    }
  }

  /// Judges by three rows. A name in one row alone, among numbers, is a mistake to report.
  void find_labels() {
    const std::array sample{cells(0), cells(rows() / 2), cells(rows() - 1)};
    const std::size_t width = std::max(sample[0].size(), header_.size());
    if (!header_.empty()) header_.insert(header_.begin(), width - header_.size(), "");
    for (std::size_t j = 0; j < width; ++j) {
      const auto all = [&](const auto& test) {
        return std::ranges::all_of(sample, [&](const auto& row) { return j >= row.size() || test(row[j]); });
      };
      const bool blank = all([](const std::string& cell) { return cell.empty(); });
      const bool unnamed = !header_.empty() && header_[j].empty();
      // Times that label the rows come first. Among the numbers they would be durations, and must not vanish.
      const bool measured = all(is_time) && std::ranges::count(labels_, false) > 0;
      labels_.push_back((all(is_name) && !measured) || (unnamed && (blank || j == 0)));
    }
  }

  /// Holds no number, or is a line of prose above a wider table.
  [[nodiscard]] bool is_title(Index i, Header header) const {
    if (header == Header::absent) return false;
    const std::vector<std::string> row = cells(i);
    const auto numbers = std::count_if(row.begin(), row.end(), [](const auto& cell) { return parse_cell(cell); });
    const std::vector<std::string> last = cells(rows() - 1);
    const bool is_above_header =
        i + 1 < rows() && cells(i + 1).size() == last.size() && names_in(i + 1) == std::ssize(last);
    const bool prose = is_name(row.front()) && row.size() != last.size() && (!is_name(last.front()) || is_above_header);
    return numbers == 0 ? std::any_of(row.begin(), row.end(), is_name) : prose;
  }

  [[nodiscard]] Index names_in(Index i) const {
    const std::vector<std::string> row = cells(i);
    return std::count_if(row.begin(), row.end(), is_name);
  }

  /// Whether most of a record is names above numbers, as in a header of words of which one is "2024".
  [[nodiscard]] bool names_numbers(Index i) const {
    const Index labels = names_in(rows() - 1);
    return names_in(i) - labels >= std::max<Index>(2, (std::ssize(cells(i)) - labels + 1) / 2);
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
  std::vector<bool> ignored_;
};

}  // namespace latent::detail

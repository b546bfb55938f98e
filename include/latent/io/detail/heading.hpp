#pragma once

#include <algorithm>
#include <cmath>
#include <latent/io/detail/ruler.hpp>
#include <latent/io/detail/separator.hpp>
#include <latent/io/table_layout.hpp>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace latent::detail::csv {

/// Finds the header and the first row of data at the top of a file. A header is a record whose cells clash with the
/// kinds of the columns below: it has names where they have numbers or dates.
class Top {
 public:
  Top(const Reading& reading, const CsvOptions& options)
      : reading_(reading), options_(options), tallies_(reading.width), late_names_(reading.width) {
    const std::vector<Record>& records = reading.records;
    for (Index r = 0; r < std::ssize(records); ++r) {
      for (Index j = 0; records[r].size() == reading.width && j < reading.width; ++j) {
        const Form form = records[r].cells[j].value.form;
        if (form == Form::name && tallies_[j].numbers() > 0) ++late_names_[j];
        tallies_[j].add(form, r + 1);
        if (!records[r].cells[j].text.empty()) filled = std::max(filled, j + 1);
      }
    }
    if (options.header != Header::absent) find_header();
    while (header == nullptr && first + 1 < std::ssize(records) && is_title(records[first])) ++first;
    if (options.header != Header::absent && header == nullptr) find_header_of_numbers();
    has_index = header != nullptr && (shift(*header) == 1 || (header->cells[0].text.empty() && filled > 1));
    require(first < std::ssize(records), "line ", records.back().line, ": the file holds no rows below its header");
    columns = std::max(reading.width, header == nullptr ? 0 : header->size());
    require(columns <= most_columns, "line ", records[first].line, ": the row has more than ", most_columns,
            " cells, which is the limit");
    // Rows of missing values may come first, but only directly below the header.
    start = first > 0 && &records[first - 1] == header ? header->text.data() : records[first].text.data();
    is_labelled_ =
        kind(0) == Form::name || std::ranges::any_of(std::span(records).subspan(first), [](const Record& row) {
          return row.cells[0].value.form == Form::name && row.text.find_first_of("#%") != 0;
        });
    refuse_decimal_commas();
  }

  /// 1 if the record is a cell short, as a header is above row names.
  [[nodiscard]] Index shift(const Record& record) const {
    return record.size() + 1 == reading_.width && filled == reading_.width ? 1 : 0;
  }

  [[nodiscard]] bool is_header(const Record& record) const {
    return header != nullptr && record.text.data() == header->text.data();
  }

  /// Whether a line that starts with # or % is a row all the same.
  [[nodiscard]] bool could_be_row(const Record& record) const {
    return record.size() == reading_.width && (is_labelled_ || record.cells[0].value.form == Form::missing);
  }

  const Record* header = nullptr;
  /// With and without the empty cells that spreadsheets leave at the end.
  Index columns = 0;
  Index filled = 1;
  /// The first row, among the records; and where in the text the rows may start.
  Index first = 0;
  const char* start = nullptr;
  bool has_index = false;

 private:
  /// `whole` stands for any number, and `date` for times too.
  [[nodiscard]] Form kind(Index j) const {
    const Index numbers = tallies_[j].numbers() + tallies_[j]({Form::figure});
    const Index dates = tallies_[j]({Form::date, Form::time});
    const bool is_mixed = late_names_[j] > 1 + std::ssize(reading_.records) / 50;
    return is_mixed || numbers + dates < std::max<Index>(1, tallies_[j]({Form::name})) ? Form::name
           : dates > numbers                                                           ? Form::date
                                                                                       : Form::whole;
  }

  struct Fit {
    Index matches = 0;
    Index clashes = 0;
    Index labels = 0;
  };

  [[nodiscard]] Fit fit(const Record& record, Index offset = 0) const {
    // R quotes the numbers in a header, and no others.
    const auto is_bare = [](const Cell& cell) { return cell.escape == 0 && cell.value.is_number(); };
    const bool stands_out =
        std::ranges::all_of(
            record.cells,
            [](const Cell& cell) { return cell.escape != 0 && cell.text.find(',') == std::string_view::npos; }) &&
        std::ranges::any_of(reading_.records.back().cells, is_bare);
    Fit fit;
    for (Index j = offset; j < std::min(reading_.width, record.size() + offset); ++j) {
      const Cell& cell = record.cells[j - offset];
      if (cell.value.form > Form::name || cell.value.form == Form::figure) continue;
      const Form own = cell.value.form == Form::name || stands_out ? Form::name
                       : cell.value.is_number()                    ? Form::whole
                                                                   : Form::date;
      if (kind(j) != Form::name) ++(own == kind(j) ? fit.matches : fit.clashes);
      if (kind(j) == Form::name && !is_unit(cell)) ++fit.labels;
    }
    return fit;
  }

  static bool is_unit(const Cell& cell) { return cell.text == "-" || cell.text.find_first_of("([") == 0; }

  [[nodiscard]] bool is_known(const Record& record) const {
    std::string asked = ",";
    for (const std::string& names : options_.columns) asked += ascii_lower(names) + ',';
    for (const std::string& names : options_.ignored) asked += ascii_lower(names) + ',';
    const auto knows = [&](const Record& some) {
      std::vector<std::string> cells(some.cells.size());
      std::ranges::transform(some.cells, cells.begin(), [](const Cell& cell) { return ascii_lower(cell.unquoted()); });
      const auto is_asked_for = [&](const std::string& cell) {
        return !cell.empty() && !parse<Index>(cell) && asked.find(',' + cell + ',') != std::string::npos;
      };
      return (options_.is_header && options_.is_header(cells)) || std::ranges::any_of(cells, is_asked_for);
    };
    return knows(record) && (reading_.records.size() == 1 || !knows(reading_.records.back()));
  }

  [[nodiscard]] bool is_heading(const Record& record) const {
    const auto [matches, clashes, labels] = fit(record, shift(record));
    const bool is_above_index = record.cells[0].text.empty() && kind(0) != Form::name && labels > 0;
    return matches == 0 ? clashes > 0 || is_above_index : clashes >= std::max<Index>(2, matches);
  }

  [[nodiscard]] bool is_title(const Record& record) const {
    const auto [matches, clashes, labels] = fit(record);
    return record.size() == reading_.width ? options_.header != Header::absent && is_heading(record)
                                           : clashes > 0 || matches == 0;
  }

  /// Whether the first cells of the records from r on could name rows: all differ, and none is a bare decimal.
  [[nodiscard]] bool are_row_names(Index r) const {
    std::set<std::string_view> names;
    return std::ranges::all_of(std::span(reading_.records).subspan(r), [&](const Record& row) {
      const auto& [text, escape, value] = row.cells[0];
      return (escape != 0 || !value.is_number() || value.form <= Form::id) && names.insert(text).second;
    });
  }

  /// How many columns record r would name, or 0 if it does not span the table.
  [[nodiscard]] Index coverage(Index r) const {
    const Record& record = reading_.records[r];
    const bool spans = shift(record) == 1          ? are_row_names(r + 1)
                       : reading_.separator == ' ' ? record.size() == reading_.width
                                                   : record.size() >= filled;
    const Index named = std::min(filled, record.filled() + (record.cells[0].text.empty() ? 1 : shift(record)));
    return spans && named + 1 >= filled ? named - (record.size() > reading_.width ? 1 : 0) : 0;
  }

  /// Of the headings above the first sound row it takes the fullest. Of two as full, the lower holds units, unless the
  /// upper could be a sentence.
  void find_header() {
    const std::vector<Record>& records = reading_.records;
    Index typed = 0;
    for (Index j = 0; j < reading_.width; ++j) typed += kind(j) == Form::name ? 0 : 1;
    Index best = 0;
    Index wide = 0;
    for (Index r = 0; r == 0 || r + 1 < std::ssize(records); ++r) {
      const Record& record = records[r];
      const auto [matches, clashes, labels] = fit(record);
      // Types cannot vouch for rows of text or of missing values, but titles as wide as the table are few.
      constexpr Index most_wide_titles = 3;
      if (record.size() == reading_.width && clashes == 0) {
        if (2 * matches > typed || (record.filled() > 1 && ++wide > most_wide_titles)) break;
      }

      const bool below_prose =
          header != nullptr && std::ranges::none_of(record.cells, is_unit) &&
          (reading_.separator == ' ' || header->size() == 1 ||
           (header->text.find(", ") != std::string::npos && record.text.find(", ") == std::string::npos));
      const Index covered = coverage(r) * (is_known(record) ? 2 : is_heading(record) ? 1 : 0);
      if (covered > best || (covered > 0 && covered == best && below_prose)) {
        best = covered;
        header = &record;
        first = r + 1;
      } else if (header != nullptr && first == r && clashes > 0 && matches + labels == 0) {
        ++first;
      }
    }
  }

  /// For a table in which no record clashes. NumPy writes its header as a comment.
  void find_header_of_numbers() {
    const std::vector<Record>& records = reading_.records;
    const Record& top = records[first];
    const Record& comment = reading_.comment;
    const bool declared = options_.header == Header::present;
    const bool is_ruler = ruler_of(top, std::span(records).subspan(first + 1)).is_plausible(reading_.separator == ' ');
    if (!is_ruler && first == 0 && comment.size() == reading_.width && (declared || fit(comment).matches == 0)) {
      header = &comment;
      return;
    }
    if (first + 1 == std::ssize(records) && !declared) return;
    const bool has_corner = (top.cells[0].text.empty() || shift(top) == 1) && are_row_names(first + 1);
    // Above row numbers, an empty cell could be a missing value too.
    if (declared || (has_corner && (kind(0) != Form::whole || is_ruler || fit(top).matches == 0 ||
                                    (shift(top) == 0 && records[first + 1].cells[0].value.number <= 1)))) {
      header = &records[first++];
    } else if (is_ruler || (has_corner && shift(top) == 0)) {
      reject("line ", top.line, ": ", excerpt(top.text),
             " could be a header of numbers or a row; set CsvOptions::header");
    }
  }

  [[nodiscard]] Ruler ruler_of(const Record& top, std::span<const Record> rows) const {
    Ruler ruler;
    for (Index j = 0; j < std::min(top.size(), reading_.width) && !rows.empty(); ++j) {
      const Value mark = top.cells[j].value;
      if (!mark.is_number() || kind(j) != Form::whole) continue;
      Eigen::ArrayXd below(rows.size());
      std::ranges::transform(rows, below.begin(),
                             [&](const Record& row) { return j < row.size() ? row.cells[j].value.number : NAN; });
      ruler.add(mark.number, below, mark.form == Form::whole && 2 * tallies_[j].decimals() >= tallies_[j].numbers());
    }
    return ruler;
  }

  void refuse_decimal_commas() const {
    const auto rows = std::span(reading_.records).subspan(first);
    const auto is_one_number = [](const Record& row) { return parse_marked_number(row.text, 0).has_value(); };
    if (options_.separator == 0 && options_.decimal == 0 && reading_.separator == ',' && reading_.width == 2 &&
        first > 0 && !rows.empty() && reading_.records[first - 1].size() == 1 &&
        std::ranges::all_of(rows, is_one_number)) {
      reject("line ", rows[0].line, ": below a single heading, ", excerpt(rows[0].text),
             " could be two numbers or one with a decimal comma; set CsvOptions::decimal");
    }
  }

  const Reading& reading_;
  const CsvOptions& options_;
  std::vector<Tally> tallies_;
  /// Names below a number. More than a slip or two show that a column holds ids of both kinds.
  std::vector<Index> late_names_;

  bool is_labelled_ = false;
};

}  // namespace latent::detail::csv

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <istream>
#include <latent/io/line_reader.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The syntax of delimited text: lines, separators and quotes. What the cells mean is for `TableLayout`.
namespace latent {

struct Record {
  Index line = 0;
  std::string text;
};

/// The cells of a record, trimmed and unquoted. A blank as the separator stands for any run of blanks.
inline std::vector<std::string> split_cells(std::string_view text, char separator) {
  if (separator == ' ') text = trim(text);
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = separator == ' ' && text[i] == '\t' ? ' ' : text[i];
    if (quoted && text.substr(i, 2) == "\"\"") {
      cells.back() += text[i++];
    } else if (c == '"' && (quoted || trim(cells.back()).empty())) {
      quoted = !quoted;
    } else if (c != separator || quoted) {
      cells.back() += c;
    } else if (separator != ' ' || !cells.back().empty()) {
      cells.emplace_back();
    }
  }
  for (std::string& cell : cells) cell = std::string(trim(cell));
  return cells;
}

/// Without the empty cells that spreadsheets leave at the end.
inline std::vector<std::string> filled_cells(std::string_view text, char separator) {
  std::vector<std::string> cells = split_cells(text, separator);
  while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
  return cells;
}

namespace detail {

/// Whether the text ends inside a cell that starts with a quote.
inline bool ends_inside_quotes(std::string_view text, bool inside) {
  char before = ',';
  for (const char c : text) {
    if (c == '"' && (inside || std::string_view(",;\t \"").find(before) != std::string_view::npos)) inside = !inside;
    before = c;
  }
  return inside;
}

}  // namespace detail

/// The records that hold something. A quoted cell may run over several lines.
inline std::vector<Record> read_records(std::istream& stream) {
  // Above a lone number this is a missing value, as pandas writes it. Elsewhere it is a blank row.
  constexpr std::string_view lone_gap = "\"\"";
  std::vector<Record> records;
  const auto drop_gaps = [&] {
    while (!records.empty() && records.back().text == lone_gap) records.pop_back();
  };
  bool inside = false;
  for (LineReader reader(stream); reader.next_line();) {
    const std::string_view text = reader.rest();
    if (inside) {
      records.back().text += concat('\n', text);
    } else if (!trim(text, " \t,;\"").empty() || text == lone_gap || detail::ends_inside_quotes(text, false)) {
      if (text != lone_gap && !parse<double>(trim(text))) drop_gaps();
      records.push_back({reader.line_number(), std::string(text)});
    }
    inside = detail::ends_inside_quotes(text, inside);
  }
  if (inside) reject("line ", records.back().line, ": a quote is opened and never closed");
  drop_gaps();
  return records;
}

/// A number with a decimal point or a decimal comma.
inline std::optional<double> parse_cell(std::string cell) {
  std::replace(cell.begin(), cell.end(), ',', '.');
  return parse<double>(cell);
}

namespace detail {

/// Whether blanks part the cells, and all commas are decimal, as in `a b 1,5`.
inline bool has_only_decimal_commas(std::string_view text) {
  const std::vector<std::string> cells = split_cells(text, ' ');
  Index numbers = 0;
  for (const std::string& cell : cells) {
    if (cell.find(',') == std::string::npos) continue;
    if (!parse_cell(cell) || cell.front() == ',' || cell.back() == ',') return false;
    ++numbers;
  }
  return numbers > 1 || cells.size() > 2;
}

/// `Site A 1,5` is a name and 5, or two names and 1.5.
inline bool has_doubtful_comma(const Record& record) {
  return std::ranges::count(record.text, ',') == 1 && has_only_decimal_commas(record.text) &&
         !parse_cell(split_cells(record.text, ' ').front());
}

/// Its comma marks no decimals, and has no blank after it as in prose.
inline bool has_separating_comma(const Record& record) {
  const std::size_t at = record.text.find(',');
  return at != std::string::npos && record.text[at + 1] != ' ' && !has_only_decimal_commas(record.text);
}

}  // namespace detail

/// The first of tab, semicolon, bar, comma and blank that splits most of the last records, which are data, not titles.
inline char find_separator(const std::vector<Record>& records) {
  const Index sample = std::min<Index>(std::ssize(records), 9);
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    if (separator == ' ' && detail::has_doubtful_comma(records.back()) &&
        std::ranges::any_of(records, detail::has_separating_comma))
      break;
    const auto splits = [&](const Record& record) {
      const std::string_view text = trim(record.text);
      // A mark inside a quoted cell does not count, whichever separator comes before the quote.
      const std::size_t at = text.find(separator);
      return split_cells(text, separator).size() > 1 && (separator != ',' || !detail::has_only_decimal_commas(text)) &&
             (text.front() == '"' || !detail::ends_inside_quotes(text.substr(0, at), false));
    };
    const Index split = std::count_if(records.end() - sample, records.end(), splits);
    if (2 * split > sample || (2 * split == sample && splits(records.back()))) return separator;
  }
  return ',';
}

/// R's `write.table` quotes a number before each row, and gives that column no heading. It is taken out.
inline void drop_row_numbers(std::vector<Record>& records, char separator) {
  const auto is_numbered = [&](const Record& record) {
    return record.text.starts_with('"') && parse<Index>(split_cells(record.text, separator).front());
  };
  const auto first = std::find_if(records.begin(), records.end(), is_numbered);
  if (first == records.begin() || first == records.end() || !std::all_of(first, records.end(), is_numbered)) return;
  const std::string& header = std::prev(first)->text;
  const auto width = std::ssize(split_cells(first->text, separator));
  const bool quotes_everything = width == 2 && first->text.ends_with('"');  // then the header may be a title
  if (!header.starts_with('"') || std::ssize(split_cells(header, separator)) != width - 1 || quotes_everything) return;
  for (auto record = first; record != records.end(); ++record) record->text.erase(0, record->text.find(separator) + 1);
}

/// Watches a file's numbers for marks that could separate thousands, which would misread them a thousandfold.
class DecimalMarks {
 public:
  void see(const std::string& cell, Index line) {
    const std::size_t mark = cell.find_first_of(".,");
    if (mark == std::string::npos) return;
    const bool comma = cell[mark] == ',';
    if (first_.empty()) {
      first_ = cell;
      line_ = line;
      comma_ = comma;
    } else if (comma != comma_) {
      reject("line ", line, ": ", excerpt(cell), " and ", excerpt(first_), " on line ", line_,
             " use different decimal marks; save the numbers without thousands separators");
    }
    const std::string_view whole = trim(std::string_view(cell).substr(0, mark), "+-");
    if (cell.size() != mark + 4 || whole.empty() || whole.size() > 3 || whole.front() == '0') decimal_ = true;
  }

  void check() const {
    require(!comma_ || decimal_, "line ", line_, ": the comma in ", excerpt(first_),
            " could mark decimals or thousands; save the numbers with decimal points and no thousands separators");
  }

 private:
  std::string first_;
  Index line_ = 0;
  bool comma_ = false;
  bool decimal_ = false;
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

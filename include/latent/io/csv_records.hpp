#pragma once

#include <algorithm>
#include <istream>
#include <latent/io/line_reader.hpp>
#include <string>
#include <vector>

/// The syntax of delimited text: lines, separators and quotes. What the cells mean is for `table_layout.hpp`.
namespace latent::detail {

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

/// Whether the text ends inside a cell that starts with a quote.
inline bool ends_inside_quotes(std::string_view text, bool inside) {
  char before = ',';
  for (const char c : text) {
    if (c == '"' && (inside || std::string_view(",;\t \"").find(before) != std::string_view::npos)) inside = !inside;
    before = c;
  }
  return inside;
}

/// The records that hold something. A quoted cell may run over several lines.
inline std::vector<Record> read_records(std::istream& stream) {
  std::vector<Record> records;
  bool inside = false;
  for (LineReader reader(stream); reader.next_line();) {
    if (inside) {
      records.back().text += concat('\n', reader.rest());
    } else if (!trim(reader.rest(), " \t,;\"").empty() || ends_inside_quotes(reader.rest(), false)) {
      records.push_back({reader.line_number(), std::string(reader.rest())});
    }
    inside = ends_inside_quotes(reader.rest(), inside);
  }
  if (inside) reject("line ", records.back().line, ": a quote is opened and never closed");
  return records;
}

/// The first of tab, semicolon, bar, comma and blank that splits most of the last records, which are data, not titles.
inline char find_separator(const std::vector<Record>& records) {
  const Index sample = std::min<Index>(std::ssize(records), 9);
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    const auto splits = [&](const Record& record) {
      const std::string_view text = trim(record.text);
      // A mark inside a quoted cell does not count, whichever separator comes before the quote.
      const std::size_t at = text.find(separator);
      return split_cells(text, separator).size() > 1 &&
             (text.front() == '"' || !ends_inside_quotes(text.substr(0, at), false));
    };
    const Index split = std::count_if(records.end() - sample, records.end(), splits);
    if (2 * split > sample || (2 * split == sample && splits(records.back()))) return separator;
  }
  return ',';
}

}  // namespace latent::detail

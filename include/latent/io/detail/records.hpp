#pragma once

#include <algorithm>
#include <latent/io/detail/cells.hpp>
#include <latent/io/line_reader.hpp>
#include <string_view>

namespace latent::detail::csv {

inline constexpr Index most_columns = Index{1} << 20;

/// Cuts text that ends in a line feed into records and cells. A blank as the separator stands for any run of blanks.
class RecordReader {
 public:
  RecordReader(std::string_view text, char separator, char decimal, Index lines_before = 0)
      : text_(text), separator_(separator), decimal_(decimal), line_(lines_before) {}

  /// False at the end. A comment's cells are those after its mark. A record that has `most` cells is cut off there.
  bool next(Record& record, Index most = most_columns + 1) {
    if (text_.empty()) return false;
    const std::size_t line_end = text_.find('\n');
    check_line_length(line_end, ++line_);
    const bool is_note = is_comment(text_);
    const std::string_view text(text_.data(), is_note ? line_end + 1 : text_.size());
    record.line = line_;
    record.cells.clear();
    std::size_t at = skip_padding(text, is_note ? 1 : 0);
    for (;; at = skip_padding(text, at + 1)) {
      if (separator_ == ' ' && text[at] == '\n' && !record.cells.empty()) break;
      at = read_cell(text, at, record.cells.emplace_back());
      if (record.size() == most) at = at <= line_end ? line_end : text.find('\n', at);
      if (text[at] == '\n') break;
    }
    record.text = {text_.data(), at};
    if (at > line_end) line_ += std::ranges::count(record.text, '\n');
    text_.remove_prefix(at + 1);
    return true;
  }

  [[nodiscard]] const char* place() const { return text_.data(); }

  /// Whatever follows the mark. Other lines that start with one may be rows, of hashtags for instance.
  [[nodiscard]] bool is_comment(std::string_view line) const {
    return line.size() > 1 && line[1] == ' ' && (line[0] == '#' || (line[0] == '%' && separator_ == ' '));
  }

 private:
  [[nodiscard]] bool is_padding(char c) const { return c == ' ' || (c == '\t' && separator_ != '\t'); }
  [[nodiscard]] bool ends_cell(char c) const {
    return c == separator_ || c == '\n' || (c == '\t' && separator_ == ' ');
  }

  [[nodiscard]] std::size_t skip_padding(std::string_view text, std::size_t at) const {
    while (is_padding(text[at])) ++at;
    return at;
  }

  /// Returns where the cell ends. Most cells are plain numbers, which are found and parsed in one pass.
  std::size_t read_cell(std::string_view text, std::size_t start, Cell& cell) const {
    const char* const end = scan_number(text.data() + start, text.data() + text.size(), '.', cell.value);
    if (end == nullptr || !ends_cell(*end) || (decimal_ == ',' && cell.value.form != Form::whole))
      return read_text(text, start, cell);
    cell.text = {text.data() + start, end};
    return end - text.data();
  }

  /// A quote that no other closes at the end of a cell is part of the text.
  std::size_t read_text(std::string_view text, std::size_t start, Cell& cell) const {
    // R's write.table puts a backslash before a quote inside a cell, where all others double it.
    for (const char escape : std::string_view(text[start] != '"' ? "" : separator_ == ' ' ? "\\\"" : "\"\\")) {
      std::size_t at = start + 1;
      for (; at + 1 < text.size(); ++at) {
        const bool is_escaped = text[at] == escape && text[at + 1] == '"';
        if (!is_escaped && text[at] == '"') break;
        if (is_escaped) ++at;
      }
      if (at + 1 >= text.size()) continue;
      const std::size_t end = separator_ == ' ' ? at + 1 : skip_padding(text, at + 1);
      if (!ends_cell(text[end])) continue;
      const std::string_view inside = trim(text.substr(start + 1, at - start - 1));
      cell = {inside, escape, parse_cell(inside, decimal_)};
      return end;
    }
    std::size_t end = start;
    while (!ends_cell(text[end])) ++end;
    cell.text = {text.data() + start, end - start};
    while (!cell.text.empty() && is_padding(cell.text.back())) cell.text.remove_suffix(1);
    cell.value = parse_cell(cell.text, decimal_);
    return end;
  }

  std::string_view text_;
  char separator_;
  char decimal_;
  Index line_;
};

}  // namespace latent::detail::csv

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <istream>
#include <latent/io/line_reader.hpp>
#include <string>

/// A file's text, held whole.
namespace latent {

inline std::string read_all(std::istream& stream) {
  constexpr std::streamsize piece = 1 << 16;
  std::string text;
  text.reserve(std::max<std::streamsize>(stream.rdbuf()->in_avail(), 0) + 2 * piece);
  while (stream) {
    const std::size_t size = text.size();
    text.resize(size + piece);
    text.resize(size + stream.read(text.data() + size, piece).gcount());
  }
  require(!stream.bad(), "reading failed");
  return text;
}

/// The same lines, each ending in a line feed alone, and with no byte-order mark.
inline std::string plain_lines(std::string text) {
  if (text.starts_with(detail::byte_order_mark)) text.erase(0, detail::byte_order_mark.size());
  std::size_t size = std::min(text.find('\r'), text.size());
  for (std::size_t at = size; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[size++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(size);
  if (!text.ends_with('\n')) text += '\n';
  if (const std::size_t at = text.find('\0'); at != std::string::npos)
    reject("line ", 1 + std::ranges::count(std::string_view(text).substr(0, at), '\n'), ": ", detail::not_text);
  return text;
}

/// What pandas, R, SQL and spreadsheets write in place of a number.
inline bool is_missing(std::string_view text) {
  constexpr std::array<std::string_view, 10> marks{"",     "na",   "nan",  "n/a",  "?",
                                                   "null", "none", "<na>", "#n/a", "#name?"};
  return (text.size() <= 6 && std::ranges::count(marks, ascii_lower(text)) > 0) ||
         (text.starts_with('#') && text.ends_with('!'));
}

/// Blanks out whatever follows a # on any line.
inline std::string without_comments(std::string text) {
  for (std::size_t at = 0; (at = text.find('#', at)) != std::string::npos;) {
    while (at < text.size() && text[at] != '\n' && text[at] != '\r') text[at++] = ' ';
  }
  return text;
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <istream>
#include <latent/io/detail/pages.hpp>
#include <latent/io/files.hpp>
#include <latent/io/line_reader.hpp>
#include <string>

/// A file's text, held whole.
namespace latent {

inline std::string read_all(std::istream& stream) {
  constexpr std::streamsize piece = 1 << 16;
  std::string text;
  text.reserve(std::max<std::streamsize>(stream.rdbuf()->in_avail(), 0) + 2 * piece);
  detail::prefer_huge_pages(text.data(), text.capacity());
  while (stream) {
    const std::size_t size = text.size();
    text.resize(size + piece);
    text.resize(size + stream.read(text.data() + size, piece).gcount());
  }
  require(!stream.bad(), "reading failed");
  return text;
}

/// Lines that each end in a line feed alone, with no byte-order mark. Binary data is refused.
class Text {
 public:
  explicit Text(std::string bytes) {
    if (bytes.starts_with(detail::byte_order_mark)) bytes.erase(0, detail::byte_order_mark.size());
    std::size_t size = std::min(bytes.find('\r'), bytes.size());
    for (std::size_t at = size; at < bytes.size();) {
      const std::size_t next = std::min(bytes.find('\r', ++at), bytes.size());
      if (bytes[at] != '\n') bytes[size++] = '\n';
      size = std::copy(bytes.data() + at, bytes.data() + next, bytes.data() + size) - bytes.data();
      at = next;
    }
    bytes.resize(size);
    if (!bytes.ends_with('\n')) bytes += '\n';
    if (const std::size_t at = bytes.find('\0'); at != std::string::npos)
      reject("line ", 1 + std::count(bytes.data(), bytes.data() + at, '\n'), ": ", detail::not_text);
    const auto held = std::make_shared<const std::string>(std::move(bytes));
    memory_ = {held, *held};
  }

  /// A large file whose lines are so already is mapped, not copied. It must not be cut short while it is in use.
  static Text of_file(const std::filesystem::path& path) {
    detail::Memory mapped = detail::map_large_file(path);
    const std::string_view view = mapped.view;
    if (view.ends_with('\n') && !view.starts_with(detail::byte_order_mark) &&
        view.find('\r') == std::string_view::npos && view.find('\0') == std::string_view::npos)
      return Text(std::move(mapped));
    std::ifstream stream = detail::open_file(path);
    return Text(read_all(stream));
  }

  [[nodiscard]] std::string_view view() const { return memory_.view; }

 private:
  explicit Text(detail::Memory memory) : memory_(std::move(memory)) {}

  detail::Memory memory_;
};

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

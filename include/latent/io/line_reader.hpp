#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <istream>
#include <latent/core/errors.hpp>
#include <latent/io/detail/from_chars.hpp>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace latent {

inline constexpr std::string_view blanks = " \t";

inline std::string_view trim(std::string_view text, std::string_view unwanted = blanks) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

inline std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = 'A' <= c && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

/// Text from a file, cut short and made safe to show in a one-line message.
inline std::string excerpt(std::string_view text) {
  std::size_t most = 40;
  while (most < text.size() && most > 36 && (text[most] & 0xC0) == 0x80) --most;  // not inside a character
  std::string shown(text.substr(0, most));
  std::replace_if(shown.begin(), shown.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return concat('"', shown, text.size() > most ? "...\"" : "\"");
}

/// The number that the whole text spells, if any.
template <class T>
std::optional<T> parse(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const char* const first = text.data();
  const char* const last = first + text.size();
  const auto [end, error] = detail::from_chars(first, last, value);
  return error == std::errc{} && end == last ? std::optional(value) : std::nullopt;
}

/// The shortest text that reads back as the same number.
template <Real S>
std::string shortest(S value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

namespace detail {

/// Room for a chromosome, or for a corpus of 100 MB that has no line ends.
inline void check_line_length(std::size_t bytes, Index line) {
  if (bytes > std::size_t{1} << 27U) reject("line ", line, ": it is longer than 128 MiB, which is the limit");
}

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
inline constexpr const char* not_text = "this is not UTF-8 text; is it binary, compressed or UTF-16?";

template <Real S>
bool fits(double value) {
  return std::abs(value) <= std::numeric_limits<S>::max();
}

}  // namespace detail

/// The lines of a text that are not blank, and the fields in them, with errors that name the line.
class LineReader {
 public:
  /// Lines that start with one of `comment_marks` are skipped.
  explicit LineReader(std::istream& stream, std::string_view comment_marks = {})
      : stream_(stream), comment_marks_(comment_marks) {}

  void skip_comments(std::string_view marks) { comment_marks_ = marks; }

  /// Moves to the next line. False at the end.
  bool next_line() {
    while (next_raw_line()) {
      const std::string_view text = trim(line_);
      if (!text.empty() && comment_marks_.find(text.front()) == std::string_view::npos) return true;
    }
    return false;
  }

  [[nodiscard]] Index line_number() const { return number_; }
  /// What has not been taken from the line yet.
  [[nodiscard]] std::string_view rest() const { return line_; }
  [[nodiscard]] bool at_line_end() const { return line_.find_first_not_of(blanks) == std::string_view::npos; }

  /// The next field, up to a blank. `what` names it in messages.
  std::string_view field(std::string_view what) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
    const auto* const first = std::find_if_not(line_.begin(), line_.end(), is_blank);
    const auto* const last = std::find_if(first, line_.end(), is_blank);
    if (first == last) fail("the line ends where ", what, " should be");
    line_ = {last, line_.end()};
    return {first, last};
  }

  [[nodiscard]] Index to_integer(std::string_view text, std::string_view what, Index low, Index high) const {
    const std::optional<Index> value = parse<Index>(text);
    if (!value || *value < low || *value > high) {
      fail(what, " is ", excerpt(text), ", but must be a whole number from ", low, " to ", high);
    }
    return *value;
  }

  template <Real S>
  [[nodiscard]] S to_real(std::string_view text, std::string_view what) const {
    const std::optional<double> value = parse<double>(text);
    if (!value || !detail::fits<S>(*value)) fail(what, " is ", excerpt(text), ", but must be a finite number");
    return static_cast<S>(*value);
  }

  Index integer(std::string_view what, Index low, Index high) { return to_integer(field(what), what, low, high); }

  template <Real S>
  S real(std::string_view what) {
    return to_real<S>(field(what), what);
  }

  void expect_line_end() const {
    if (!at_line_end()) fail("there is more on the line than expected: ", excerpt(trim(line_)));
  }

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... cause) const {
    reject("line ", std::max<Index>(number_, 1), ": ", cause...);
  }

 private:
  // A line ends at LF, CR LF or CR.
  bool next_raw_line() {
    if (unread_.empty()) {
      if (!std::getline(stream_, buffer_)) {
        if (stream_.bad()) fail("reading failed");
        return false;
      }
      unread_ = buffer_;
    }
    const std::size_t end = std::min(unread_.find('\r'), unread_.size());
    line_ = unread_.substr(0, end);
    unread_.remove_prefix(std::min(end + 1, unread_.size()));
    if (++number_ == 1 && line_.starts_with(detail::byte_order_mark)) line_.remove_prefix(3);
    detail::check_line_length(line_.size(), number_);
    if (line_.find('\0') != std::string_view::npos) fail(detail::not_text);
    return true;
  }

  std::istream& stream_;
  std::string_view comment_marks_;
  std::string buffer_;
  std::string_view unread_;
  std::string_view line_;
  Index number_ = 0;
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

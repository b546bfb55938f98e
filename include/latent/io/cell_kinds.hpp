#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <latent/io/csv_records.hpp>
#include <latent/io/line_reader.hpp>
#include <string>
#include <string_view>

/// What a table's cell holds, where it is not a number.
namespace latent {

namespace detail {

/// As 12:00 or 02:15:33. It may as well be a duration.
inline bool is_time(const std::string& cell) {
  return cell.size() >= 5 && cell.find_first_not_of("0123456789") == 2 && cell[2] == ':';
}

}  // namespace detail

/// As 2024-01-31, 31/1/24 or 31.01.2024.
inline bool is_date(const std::string& cell) {
  const std::size_t mark = cell.find_first_not_of("0123456789");
  if (mark == 0 || mark == std::string::npos || mark + 1 == cell.size()) return false;
  const std::size_t second = cell.find(cell[mark], mark + 1);
  const bool has_month = second != std::string::npos && second - mark <= 3;
  return (cell[mark] == '-' && mark == 4) ||
         (has_month && std::string_view("-/.").find(cell[mark]) != std::string_view::npos);
}

namespace detail {

/// What R, SQL and spreadsheets write in place of a number.
inline bool is_missing(const std::string& lower) {
  return lower.empty() || lower == "na" || lower == "n/a" || lower == "null" || lower == "#n/a" || lower == "#name?" ||
         (lower.starts_with('#') && lower.ends_with('!'));
}

}  // namespace detail

/// Text that is neither a number, nor a number with a unit, nor the mark of a missing one.
inline bool is_name(const std::string& cell) {
  const std::string lower = ascii_lower(cell);
  if (detail::is_missing(lower) || parse_cell(cell)) return false;
  const auto digit = std::find_if(lower.begin(), lower.end(), [](char c) { return '0' <= c && c <= '9'; });
  // In UTF-8, the signs of currencies and arithmetic start with C2, E2 or EF.
  const auto starts_letter = [](unsigned char c) {
    return ('a' <= c && c <= 'z') || (c > 0xC2 && c != 0xE2 && c != 0xEF);
  };
  const bool has_wide_digit =
      lower.starts_with("\xEF\xBC") && lower.substr(2, 1) >= "\x90" && lower.substr(2, 1) <= "\x99";
  return (digit == lower.end() && !has_wide_digit) || std::any_of(lower.begin(), digit, starts_letter) ||
         is_date(cell) || detail::is_time(cell);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

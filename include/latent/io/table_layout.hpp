#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <functional>
#include <latent/core/fields.hpp>
#include <latent/core/run.hpp>
#include <string>
#include <vector>

namespace latent {

enum class Header : std::uint8_t { detect, present, absent };

/// A column is named by its heading, in any letter case, or else by its place in the file, from 1. One string may
/// name several, as a,b,c.
struct CsvOptions {
  /// 0 finds it among tab, semicolon, comma, bar and runs of blanks.
  char separator = 0;
  /// A header of text is detected. One of numbers, such as wavelengths, looks like data and must be declared.
  Header header = Header::detect;
  /// Columns to leave out, whatever they hold.
  std::vector<std::string> ignored = {};
  /// The columns to take, in this order. By default, all that hold numbers.
  std::vector<std::string> columns = {};
  /// '.' or ','; the other may then separate thousands. 0 finds it, and allows no such separators.
  char decimal = 0;
  /// Whether missing values are read as NaN instead of refused.
  bool allow_missing = false;
  /// Knows the header by its cells, in lower case. Types cannot show it in a table of nothing but text.
  std::function<bool(const std::vector<std::string>&)> is_header = {};
  Run run = {};
  LATENT_FIELDS(separator, header, ignored, columns, decimal, allow_missing, run);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

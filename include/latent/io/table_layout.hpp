#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace latent {

enum class Header : std::uint8_t { detect, present, absent };

struct CsvOptions {
  /// 0 finds it among tab, semicolon, bar, comma and runs of blanks.
  char separator = 0;
  /// A header of text is detected. One of numbers, such as wavelengths, looks like data and must be declared.
  Header header = Header::detect;
  /// Columns to leave out whatever they hold, by their headings in any letter case. Not read if there is no header.
  std::vector<std::string> ignored = {};
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

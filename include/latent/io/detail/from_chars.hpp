#pragma once

#include <charconv>

#if defined(_LIBCPP_VERSION) && _LIBCPP_VERSION < 200000
#include <algorithm>
#include <cerrno>
#include <cmath>
#include <concepts>
#include <locale>
#include <string>
#endif

namespace latent::detail {

using std::from_chars;

#if defined(_LIBCPP_VERSION) && _LIBCPP_VERSION < 200000
/// This libc++ has it for whole numbers alone. C's reader takes more: a leading blank or plus, and hexadecimal.
template <std::floating_point T>
std::from_chars_result from_chars(const char* first, const char* last, T& value) {
  static const locale_t classic = newlocale(LC_ALL_MASK, "C", nullptr);
  std::string text(first, last);
  text.resize(text.starts_with('+') ? 0 : std::min(text.size(), text.find_first_of("xX \t\n\v\f\r")));
  char* end = nullptr;
  errno = 0;
  const double wide = strtod_l(text.c_str(), &end, classic);
  value = static_cast<T>(wide);
  if (end == text.c_str()) return {first, std::errc::invalid_argument};
  const bool is_lost = (errno == ERANGE || value != wide) && (value == 0 || std::isinf(value));
  return {first + (end - text.c_str()), is_lost ? std::errc::result_out_of_range : std::errc{}};
}
#endif

}  // namespace latent::detail

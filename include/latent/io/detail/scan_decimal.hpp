#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <latent/core/detail/hints.hpp>
#include <latent/io/detail/from_chars.hpp>
#include <limits>

/// Gives the same doubles as `from_chars`, in half the time, and tells how they were spelt.
namespace latent::detail {

struct Decimal {
  /// Null if there is no number.
  const char* end = nullptr;
  double number = 0;
  /// The digits after its point, or -1 if it has none.
  std::ptrdiff_t places = -1;
  /// It has no exponent, and before its point are one to three digits of which the first is not 0.
  bool could_be_grouped = false;
  /// It has no exponent, and a double cannot tell it from its neighbours.
  bool is_long = false;
};

inline bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

/// Appends digits to `mantissa`, and returns their end. Up to eight are converted at once within a word (Lemire 2021),
/// since a loop over them would mispredict where they stop.
LATENT_INLINE inline const char* scan_digits(const char* at, const char* last, std::uint64_t& mantissa) {
  static constexpr std::array<std::uint32_t, 9> tens{1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
  for (std::uint64_t word = 0; std::endian::native == std::endian::little && last - at >= 8;) {
    std::memcpy(&word, at, 8);
    word ^= 0x3030303030303030;
    const int count = std::countr_zero((word | (word + 0x7676767676767676)) & 0x8080808080808080) / 8;
    word = word << (32 - 4 * count) << (32 - 4 * count);
    word = (word * 10 + (word >> 8U)) & 0x00FF00FF00FF00FF;
    word = (word * 100 + (word >> 16U)) & 0x0000FFFF0000FFFF;
    mantissa = mantissa * tens[count] + ((word * 10000 + (word >> 32U)) & 0xFFFFFFFF);
    at += count;
    if (count < 8) return at;
  }
  for (; at < last && is_digit(*at); ++at) mantissa = 10 * mantissa + (*at - '0');
  return at;
}

/// mantissa / 10^places for up to 19 digits, if one division is sure to round it rightly.
LATENT_INLINE inline bool divide_exactly(std::uint64_t mantissa, std::ptrdiff_t digits, std::ptrdiff_t places,
                                         double& quotient) {
  static constexpr std::array<double, 20> tens{1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                               1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
  if (digits <= 15) {  // both are exact in a double (Clinger 1990)
    quotient = static_cast<double>(static_cast<std::int64_t>(mantissa));
    if (places > 0) quotient /= tens[places];
    return true;
  }
  if (digits > 19 || std::numeric_limits<long double>::digits != 64) return false;
  // Both are exact in x86's long double. Rounding twice can err only if the first result is midway between two doubles.
  const long double wide = static_cast<long double>(mantissa) / tens[places];
  quotient = static_cast<double>(wide);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &wide, sizeof bits);
  return bits % 2048 != 1024;
}

/// The number that starts at `first`, which is before `last`.
LATENT_INLINE inline Decimal scan_decimal(const char* first, const char* last) {
  // Signs come at random, so they must not cost a branch.
  static constexpr std::array<double, 2> signs{1, -1};
  const auto is_negative = static_cast<int>(*first == '-');
  const char* const start = first + (is_negative | static_cast<int>(*first == '+'));
  std::uint64_t mantissa = 0;
  const char* point = start;
  for (; point < last && is_digit(*point); ++point) mantissa = 10 * mantissa + (*point - '0');
  const bool has_point = point < last && *point == '.';
  const char* end = has_point ? scan_digits(point + 1, last, mantissa) : point;
  const std::ptrdiff_t places = has_point ? end - point - 1 : 0;
  const std::ptrdiff_t digits = point - start + places;
  if (digits == 0) return {};
  const bool has_exponent = end < last && (*end | 32) == 'e';
  double number = 0;
  if (has_exponent || !divide_exactly(mantissa, digits, places, number)) {
    double parsed = 0;  // apart from `number`, which then stays in a register
    const std::from_chars_result result = from_chars(start, last, parsed);
    if (result.ec != std::errc{}) return {};
    end = result.ptr;
    number = parsed;
  }
  const bool is_short = !has_exponent && start < point && point <= start + 3;
  return {end, number * signs[is_negative], has_point ? places : -1,
          (static_cast<int>(is_short) & static_cast<int>(*start != '0')) != 0, !has_exponent && number >= 0x1p53};
}

}  // namespace latent::detail

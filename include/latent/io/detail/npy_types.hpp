#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <istream>
#include <latent/io/detail/npy_header.hpp>
#include <latent/io/line_reader.hpp>
#include <span>
#include <string_view>
#include <utility>

namespace latent::detail {

/// How to turn a file's numbers into T.
template <class T>
struct NpyType {
  std::string_view name;
  Index bytes;
  void (*convert)(const char*, std::span<T>);

  /// It may leave `stored` in the machine's byte order.
  void decode(const NpyHeader& header, char* stored, std::span<T> values) const {
    for (Index i = 0; header.swapped && i < std::ssize(values); ++i) {
      std::reverse(stored + i * bytes, stored + (i + 1) * bytes);
    }
    convert(stored, values);
  }
};

/// IEEE's half precision: a sign, five bits of exponent and ten of fraction.
struct Half {
  std::uint16_t bits;

  explicit operator float() const {
    const int exponent = bits >> 10U & 31;
    const auto fraction = static_cast<float>(bits & 1023U);
    const float size = exponent == 31
                           ? (fraction == 0 ? HUGE_VALF : NAN)
                           : std::ldexp(fraction + (exponent == 0 ? 0.0F : 1024.0F), std::max(exponent, 1) - 25);
    return bits >> 15U == 0 ? size : -size;
  }
};

template <class T, class Stored>
T convert_number(Stored value) {
  if constexpr (std::integral<T> && std::integral<Stored>) {
    if (!std::in_range<T>(value)) reject("the array holds ", +value, ", too large for an index");
  } else if constexpr (std::integral<T>) {
    reject("the array holds real numbers, but indices must be of an integer type");
  } else if constexpr (sizeof(T) < sizeof(Stored) && Real<Stored>) {
    if (std::isfinite(value) && !fits<T>(value)) reject("the array holds ", value, ", too large for a float");
  }
  using Plain = std::conditional_t<std::same_as<Stored, Half>, float, Stored>;
  return static_cast<T>(static_cast<Plain>(value));  // NOLINT(bugprone-signed-char-misuse): int8 is a number here
}

template <class T, class Stored>
constexpr NpyType<T> npy_type(std::string_view name) {
  return {name, sizeof(Stored), [](const char* bytes, std::span<T> values) {
            if constexpr (std::same_as<T, Stored>) {
              std::copy_n(bytes, values.size_bytes(), reinterpret_cast<char*>(values.data()));
            } else {
              for (T& value : values) {
                Stored stored{};
                std::memcpy(&stored, std::exchange(bytes, bytes + sizeof stored), sizeof stored);
                value = convert_number<T>(stored);
              }
            }
          }};
}

template <class T>
NpyType<T> find_npy_type(std::string_view name) {
  for (const NpyType<T>& type :
       {npy_type<T, Half>("f2"), npy_type<T, float>("f4"), npy_type<T, double>("f8"), npy_type<T, std::uint8_t>("b1"),
        npy_type<T, std::int8_t>("i1"), npy_type<T, std::int16_t>("i2"), npy_type<T, std::int32_t>("i4"),
        npy_type<T, std::int64_t>("i8"), npy_type<T, std::uint8_t>("u1"), npy_type<T, std::uint16_t>("u2"),
        npy_type<T, std::uint32_t>("u4"), npy_type<T, std::uint64_t>("u8")}) {
    if (type.name == name) return type;
  }
  reject("the npy type is ", excerpt(name), ", but must be float16, float32, float64, an integer or bool",
         name.starts_with('c') ? "; save complex numbers as two real columns" : "");
}

/// Whether the stream, which stands just after the header, holds all that the header promises.
inline void check_npy_size(std::istream& stream, const NpyHeader& header, Index entry_bytes) {
  const std::streampos start = stream.tellg();
  const Index available = stream.seekg(0, std::ios::end).tellg() - start;
  stream.seekg(start);
  // In double, where the product cannot overflow; an empty array's other sizes are bounded too.
  auto promised = static_cast<double>(entry_bytes);
  double extent = 1;
  for (const Index size : header.shape) {
    promised *= static_cast<double>(size);
    extent *= static_cast<double>(std::max<Index>(size, 1));
  }
  require(promised <= static_cast<double>(available) && extent < 1e15,
          "the file is truncated: its npy header promises ", extent, " entries of ", entry_bytes,
          " bytes, but it holds ", available, " bytes of data");
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <latent/core/detail/hints.hpp>
#include <latent/core/types.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <numbers>
#include <type_traits>
#include <utility>

/// Operations on one register, in the compiler's vector types. They pass it by reference, since functions for different
/// instruction sets would disagree on where a value goes.
namespace latent::detail {

template <class S, Index Size>
struct RegisterOf {
#ifdef __GNUC__
  using Type [[gnu::vector_size(Size * sizeof(S))]] = S;
  using InMemory [[gnu::vector_size(Size * sizeof(S)), gnu::aligned(sizeof(S))]] = S;
#endif
};

template <class S>
struct RegisterOf<S, 1> {
  using Type = S;
  using InMemory = S;
};

template <class S, Index Size>
using Register = typename RegisterOf<S, Size>::Type;

template <class R, class S>
inline constexpr Index numbers_in = sizeof(R) / sizeof(S);  // NOLINT(bugprone-sizeof-expression): R may be S

template <class R, Real S>
LATENT_INLINE inline void load_register(R& to, const S* from) {
  to = *reinterpret_cast<const typename RegisterOf<S, numbers_in<R, S>>::InMemory*>(from);
}

template <class R, Real S>
LATENT_INLINE inline void store_register(const R& from, S* to) {
  *reinterpret_cast<typename RegisterOf<S, numbers_in<R, S>>::InMemory*>(to) = from;
}

#ifdef __GNUC__
#define LATENT_CONVERTED(x, Type) __builtin_convertvector(x, Type)
#else
#define LATENT_CONVERTED(x, Type) Type(x)
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): attributes
/// g++ takes these apart lane by lane, unless the function that holds them is itself compiled for their width.
#define LATENT_WHOLE_REGISTER_STEPS(attributes)                                       \
  template <class R, class S>                                                         \
  attributes static void broadcast(R& to, S x) {                                      \
    to = x - R{};                                                                     \
  }                                                                                   \
  template <class R, class Narrow>                                                    \
  attributes static void widen(R& to, const Narrow& x) {                              \
    to = LATENT_CONVERTED(x, R);                                                      \
  }                                                                                   \
  template <class R>                                                                  \
  attributes static void where_above(R& to, const R& x, const R& y, const R& value) { \
    to = x > y ? value : R{};                                                         \
  }                                                                                   \
  template <class R>                                                                  \
  attributes static void larger(R& to, const R& x, const R& y) {                      \
    to = x < y ? y : x;                                                               \
  }                                                                                   \
  template <class R>                                                                  \
  attributes static void smaller(R& to, const R& x, const R& y) {                     \
    to = y < x ? y : x;                                                               \
  }

template <std::size_t Bytes>
struct Whole {
  LATENT_WHOLE_REGISTER_STEPS(LATENT_INLINE)
};

#if defined(LATENT_HAS_WIDE_KERNELS) && !defined(__clang__)
template <>
struct Whole<32> {
  LATENT_WHOLE_REGISTER_STEPS(LATENT_FOR_AVX2)
};

template <>
struct Whole<64> {
  LATENT_WHOLE_REGISTER_STEPS(LATENT_FOR_AVX512)
};
#endif
#undef LATENT_CONVERTED
#undef LATENT_WHOLE_REGISTER_STEPS
// NOLINTEND(bugprone-macro-parentheses)

/// Loads a register of doubles from floats or doubles.
template <class R, Real S>
LATENT_INLINE inline void load_widened(R& to, const S* from) {
  constexpr Index size = numbers_in<R, double>;
  Register<S, size> narrow;
  load_register(narrow, from);
  if constexpr (size == 1 || std::is_same_v<S, double>) {
    to = narrow;
  } else {
    Whole<sizeof(R)>::widen(to, narrow);
  }
}

/// The sum of a register's numbers, or the largest, by halving it.
template <bool Largest, class S, Index Size>
LATENT_INLINE inline S fold(const Register<S, Size>& x) {
  if constexpr (Size == 1) {
    return x;
  } else {
    using Half = Register<S, Size / 2>;
    Half low;
    Half high;
    std::memcpy(&low, &x, sizeof low);
    std::memcpy(&high, reinterpret_cast<const char*>(&x) + sizeof low, sizeof high);
    if constexpr (Largest) {
      Whole<sizeof low>::larger(low, low, high);
    } else {
      low += high;
    }
    return fold<Largest, S, Size / 2>(low);
  }
}

template <class S, Index Size>
LATENT_INLINE inline void take_abs(Register<S, Size>& x) {
  using Word = std::conditional_t<sizeof(S) == 4, std::uint32_t, std::uint64_t>;
  x = __builtin_bit_cast(Register<S, Size>, __builtin_bit_cast(Register<Word, Size>, x) & (~Word{0} >> 1U));
}

/// Adding this rounds a small double to a whole number, which then stands in its lowest bits.
inline constexpr double rounder = 0x1.8p52;

/// For |x| <= 700, to about 2 ulp. e^x = 2^n e^r with |r| <= ln(2) / 2, and then Taylor's series.
template <Index Size>
LATENT_INLINE inline void take_exp(Register<double, Size>& x) {
#ifdef __clang__
#pragma clang fp reassociate(off)  // clang does not say when it may, so the build cannot be refused
#endif
  using R = Register<double, Size>;
  constexpr double ln2_head = 0x1.62e42feep-1;  // short enough that its multiples are exact
  constexpr double ln2_tail = 0x1.a39ef35793c76p-33;
  const R shifted = x * std::numbers::log2e + rounder;
  const R n = shifted - rounder;
  const R r = x - n * ln2_head - n * ln2_tail;
  double coefficient = 1.0 / 479001600;  // 1 / 12!
  R sum = R{} + coefficient;
  LATENT_UNROLL for (int power = 12; power > 0; --power) {
    coefficient *= power;
    sum = sum * r + coefficient;
  }
  x = sum * __builtin_bit_cast(R, (__builtin_bit_cast(Register<std::uint64_t, Size>, shifted) + 1023U) << 52U);
}

/// For a positive normal x, to about 2 ulp; NaN if x is not finite. x = 2^n m with m near 1, and log m = 2 atanh(s).
template <Index Size>
LATENT_INLINE inline void take_log(Register<double, Size>& x) {
  using R = Register<double, Size>;
  constexpr auto bits_of = [](double y) { return __builtin_bit_cast(std::uint64_t, y); };
  constexpr std::uint64_t least = bits_of(std::numbers::sqrt2 / 2);
  constexpr std::uint64_t to_one = bits_of(1) - least;
  constexpr std::uint64_t rounder_bits = bits_of(rounder);
  const Register<std::uint64_t, Size> bits = __builtin_bit_cast(Register<std::uint64_t, Size>, x) + to_one;
  const R n = __builtin_bit_cast(R, (bits >> 52U) | rounder_bits) - (rounder + 1023);
  const R m = __builtin_bit_cast(R, (bits & (~std::uint64_t{0} >> 12U)) + least);
  const R s = (m - 1) / (m + 1);
  const R square = s * s;
  R sum = R{} + 2.0 / 21;
  LATENT_UNROLL for (int power = 19; power > 0; power -= 2) sum = sum * square + 2.0 / power;
  x = n * std::numbers::ln2 + (s * sum + x * 0);
}

/// Takes numbers from x and y by turns: from their first halves for `low`, and from their second halves for `high`.
template <class R, std::size_t... Lane>
LATENT_INLINE inline void interleave(const R& x, const R& y, R& low, R& high, std::index_sequence<Lane...> /*lanes*/) {
  constexpr std::size_t size = sizeof...(Lane);
#if defined(__clang__) || __GNUC__ >= 12
  low = __builtin_shufflevector(x, y, (Lane / 2 + Lane % 2 * size)...);
  high = __builtin_shufflevector(x, y, ((size + Lane) / 2 + Lane % 2 * size)...);
#else
  low = R{(Lane % 2 == 0 ? x : y)[Lane / 2]...};
  high = R{(Lane % 2 == 0 ? x : y)[(size + Lane) / 2]...};
#endif
}

/// Transposes a square of numbers, a register to each row.
template <class R, std::size_t Size>
LATENT_INLINE inline void transpose(R (&rows)[Size]) {
  if constexpr (Size > 1) {
    constexpr int rounds = std::countr_zero(Size);
    LATENT_UNROLL for (int round = 0; round < rounds; ++round) {
      R next[Size];
      LATENT_UNROLL for (std::size_t i = 0; i < Size / 2; ++i)
          interleave(rows[i], rows[i + Size / 2], next[2 * i], next[2 * i + 1], std::make_index_sequence<Size>());
      LATENT_UNROLL for (std::size_t i = 0; i < Size; ++i) rows[i] = next[i];
    }
  }
}

/// Leaves each register's sum in one lane of the first. That takes three steps a register, however wide they are.
template <class R, std::size_t Size, std::size_t Half = Size / 2>
LATENT_INLINE inline void sum_each(R (&rows)[Size]) {
  if constexpr (Half > 0) {
    LATENT_UNROLL for (std::size_t i = 0; i < Half; ++i) {
      R low;
      R high;
      interleave(rows[i], rows[i + Half], low, high, std::make_index_sequence<Size>());
      rows[i] = low + high;
    }
    sum_each<R, Size, Half / 2>(rows);
  }
}

}  // namespace latent::detail

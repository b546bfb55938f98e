#pragma once

#include <array>
#include <latent/core/detail/hints.hpp>
#include <latent/core/instruction_set.hpp>
#include <latent/core/types.hpp>
#include <type_traits>

/// A kernel is a lambda with one template parameter, `Isa`. It is compiled for each instruction set, with all that it
/// calls inlined, so no code for one set can be linked into another.
namespace latent::detail {

#if defined(__clang__)
#define LATENT_AT_FULL_WIDTH [[clang::min_vector_width(512)]]
#else
#define LATENT_AT_FULL_WIDTH
#endif
#define LATENT_FOR_AVX2 [[gnu::target("avx2,fma,bmi2,popcnt")]]
#define LATENT_FOR_AVX512 [[gnu::target("avx512f,avx512vl,avx512dq,fma,bmi2,popcnt")]]

struct Baseline {
#ifdef __GNUC__
  static constexpr Index bytes = 16;
#else
  static constexpr Index bytes = 0;  // without vector types, a register holds one number
#endif
#ifdef __aarch64__
  static constexpr Index registers = 32;
#else
  static constexpr Index registers = 16;
#endif

  template <class Kernel>
  LATENT_HOT static auto run(const Kernel& kernel) {
    return kernel.template operator()<Baseline>();
  }
};

#ifdef LATENT_HAS_WIDE_KERNELS
struct Avx2 {
  static constexpr Index bytes = 32;
  static constexpr Index registers = 16;

  template <class Kernel>
  LATENT_FOR_AVX2 LATENT_HOT static auto run(const Kernel& kernel) {
    return kernel.template operator()<Avx2>();
  }
};

struct Avx512 {
  static constexpr Index bytes = 64;
  static constexpr Index registers = 32;

  template <class Kernel>
  LATENT_FOR_AVX512 LATENT_AT_FULL_WIDTH LATENT_HOT static auto run(const Kernel& kernel) {
    return kernel.template operator()<Avx512>();
  }
};
#endif

/// Runs a kernel with the instruction set that is in use, at the cost of one indirect call.
template <class Kernel>
auto at_widest(const Kernel& kernel) {
#ifdef LATENT_HAS_WIDE_KERNELS
  static constexpr std::array forms{&Baseline::run<Kernel>, &Avx2::run<Kernel>, &Avx512::run<Kernel>};
  return forms[static_cast<std::size_t>(instruction_set())](kernel);
#else
  return Baseline::run(kernel);
#endif
}

/// Stands for the instruction set outside a kernel, where it is not known yet.
struct Widest {};

/// For a step that serves both inside a kernel, where it is inlined, and outside, where it is a kernel of its own.
template <class Isa, class Kernel>
LATENT_INLINE inline auto on(const Kernel& kernel) {
  if constexpr (std::is_same_v<Isa, Widest>) {
    return at_widest(kernel);
  } else {
    return kernel.template operator()<Isa>();
  }
}

/// How many numbers a register holds.
template <class Isa, Real S>
inline constexpr Index register_size = Isa::bytes > 0 ? Isa::bytes / Index{sizeof(S)} : 1;

}  // namespace latent::detail

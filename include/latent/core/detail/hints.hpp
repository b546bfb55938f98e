#pragma once

#include <cstdint>
#include <latent/core/types.hpp>

/// Hints to the compiler and the processor. None changes a result.
///
/// `LATENT_HOT` marks a hot scalar function: in a large program g++ runs out of its budget for inlining, and would make
/// a call for each step. `LATENT_COLD` marks one that is compiled for size, and `LATENT_APART` one that is called in so
/// many places that inlining it would slow the compiler. `LATENT_INLINE` marks a function or lambda that a kernel
/// calls, so that it is compiled for the kernel's instruction set. `LATENT_UNROLL` marks a short loop over values that
/// must stay in registers.
#ifdef __GNUC__
#define LATENT_HOT [[gnu::flatten, gnu::noinline]]
#define LATENT_COLD [[gnu::cold, gnu::noinline]]
#define LATENT_APART [[gnu::noinline]]
#define LATENT_INLINE __attribute__((always_inline))
#define LATENT_UNROLL _Pragma("GCC unroll 24")
#else
#define LATENT_HOT
#define LATENT_COLD
#define LATENT_APART
#define LATENT_INLINE
#define LATENT_UNROLL
#endif

namespace latent::detail {

/// Asks for the cache line of array[place] ahead of its use. The place may be past the array's end.
template <class T>
LATENT_INLINE inline void prefetch([[maybe_unused]] const T* array, [[maybe_unused]] Index place = 0) {
#ifdef __GNUC__
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(array) + place * sizeof(T)));
#endif
}

}  // namespace latent::detail

#pragma once

#include <Eigen/Core>
#include <stdexcept>

/// Builds that would go wrong in silence are stopped here.
static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "latent needs Eigen 3.4 or later");

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    defined(__ASSOCIATIVE_MATH__) || defined(_M_FP_FAST)
#error \
    "latent needs NaN and exact rounding: compile this file without -ffast-math, -Ofast, -ffinite-math-only, -funsafe-math-optimizations or /fp:fast"
#endif

// Eigen allocates in another way under -mavx and -march=native, or under AddressSanitizer, so a matrix that is made in
// such a file and freed in a plain one corrupts the heap.
#if defined(__ELF__)
// GNU's linkers refuse a name that is thread-local in one file and not in another, and print it.
// NOLINTBEGIN(bugprone-macro-parentheses, misc-definitions-in-headers): weak definitions
#define LATENT_SAME_IN_ALL_FILES(storage, name) [[gnu::weak, gnu::used]] storage char name = 0

extern "C" {
#if EIGEN_DEFAULT_ALIGN_BYTES > 16
LATENT_SAME_IN_ALL_FILES(thread_local, latent_needs_the_same_march_and_mavx_flags_in_all_files);
#else
LATENT_SAME_IN_ALL_FILES(, latent_needs_the_same_march_and_mavx_flags_in_all_files);
#endif
#if EIGEN_DEFAULT_ALIGN_BYTES > 32
LATENT_SAME_IN_ALL_FILES(thread_local, latent_needs_the_same_march_and_mavx512_flags_in_all_files);
#else
LATENT_SAME_IN_ALL_FILES(, latent_needs_the_same_march_and_mavx512_flags_in_all_files);
#endif
#if EIGEN_DEFAULT_ALIGN_BYTES == 0 || EIGEN_MALLOC_ALREADY_ALIGNED
LATENT_SAME_IN_ALL_FILES(, latent_needs_the_same_march_and_fsanitize_flags_in_all_files);
#else
LATENT_SAME_IN_ALL_FILES(thread_local, latent_needs_the_same_march_and_fsanitize_flags_in_all_files);
#endif
}
// NOLINTEND(bugprone-macro-parentheses, misc-definitions-in-headers)
#undef LATENT_SAME_IN_ALL_FILES
#elif defined(_MSC_VER)
#pragma detect_mismatch("latent_needs_the_same_arch_flag_in_all_files", EIGEN_MAKESTRING(EIGEN_DEFAULT_ALIGN_BYTES))
#endif

// What a linker lets through, as between a program and its shared library, is caught when the program starts.
namespace latent::detail {

#ifdef __ELF__
// An inline variable would be shared even by plug-ins that share none of Eigen's code.
[[gnu::weak]] int first_files_allocation = 0;  // NOLINT(misc-definitions-in-headers)
#else
inline int first_files_allocation = 0;
#endif

[[maybe_unused]] static const bool allocates_like_other_files = [] {
  constexpr int mine = 1 + EIGEN_MALLOC_ALREADY_ALIGNED + 2 * EIGEN_DEFAULT_ALIGN_BYTES;
  if (first_files_allocation == 0) first_files_allocation = mine;
  if (first_files_allocation == mine) return true;
  throw std::logic_error("latent needs the same -march, -mavx and -fsanitize flags in all files that include it");
}();

}  // namespace latent::detail

#pragma once

#include <Eigen/Core>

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
// A linker refuses a name that is thread-local in one file and not in another, and prints it.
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

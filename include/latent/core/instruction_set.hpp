#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string_view>

// MinGW's g++ spills wide registers to a stack that it does not align, so it gets the baseline too.
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#define LATENT_HAS_WIDE_KERNELS
#endif

namespace latent {

/// The vector instructions that kernels use, narrowest first. The baseline is SSE2 on x86-64, and NEON on ARM.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

constexpr std::string_view to_string(InstructionSet set) {
  return set == InstructionSet::avx512 ? "avx512" : set == InstructionSet::avx2 ? "avx2" : "baseline";
}

namespace detail {

inline InstructionSet widest_supported() noexcept {
#ifdef LATENT_HAS_WIDE_KERNELS
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    const bool has_avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
    return has_avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::baseline;
}

/// Nothing if the variable names no instruction set. A program that is starting cannot throw, so `Workers` does.
inline std::optional<InstructionSet> read_environments_limit() noexcept {
  const char* const name = std::getenv("LATENT_INSTRUCTION_SET");  // NOLINT(concurrency-mt-unsafe): before main
  if (name == nullptr || *name == 0) return InstructionSet::avx512;
  for (const InstructionSet set : {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
    if (to_string(set) == name) return set;
  }
  return std::nullopt;
}

inline const std::optional<InstructionSet> environments_limit = read_environments_limit();
#if defined(__GNUC__) && !defined(_WIN32)
[[gnu::visibility("default")]]  // one for the process, even if its shared libraries hide their symbols
#endif
inline std::atomic<InstructionSet> set_in_use =
    std::min(widest_supported(), environments_limit.value_or(InstructionSet::baseline));

}  // namespace detail

/// What the kernels use now: the widest that the processor has, unless it was limited.
inline InstructionSet instruction_set() { return detail::set_in_use.load(std::memory_order_relaxed); }

/// Has the whole process use nothing wider than this, in place of any earlier limit. The environment variable
/// `LATENT_INSTRUCTION_SET` sets the first limit. A fit that is running meanwhile stays right, but its bits may change.
inline void limit_instruction_set(InstructionSet widest) {
  detail::set_in_use = std::min(widest, detail::widest_supported());
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

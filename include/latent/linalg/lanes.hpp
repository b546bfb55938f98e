#pragma once

#include <cstdint>
#include <latent/core/types.hpp>

/// `LATENT_KERNEL` marks a hot function: in a large program g++ runs out of its budget for inlining, and would call
/// Eigen for each step. `LATENT_UNROLL` marks a short loop over values that must stay in registers.
#ifdef __GNUC__
#define LATENT_KERNEL [[gnu::flatten, gnu::noinline]]
#define LATENT_UNROLL _Pragma("GCC unroll 16")
#else
#define LATENT_KERNEL
#define LATENT_UNROLL
#endif

/// Hot loops step through zero-padded rows in fixed arrays of 16, which Eigen turns into straight vector code.
namespace latent::detail {

inline constexpr Index lane_count = 16;

template <Real S>
using Lanes = Eigen::Array<S, lane_count, 1>;

constexpr Index padded(Index width) { return divide_up(width, lane_count) * lane_count; }

template <Real S>
Eigen::Map<Lanes<S>> lanes(S* first) {
  return Eigen::Map<Lanes<S>>(first);
}

template <Real S>
Eigen::Map<const Lanes<S>> lanes(const S* first) {
  return Eigen::Map<const Lanes<S>>(first);
}

/// Asks for the cache line of array[place] ahead of its use. The place may be past the array's end.
template <class T>
EIGEN_ALWAYS_INLINE void prefetch([[maybe_unused]] const T* array, [[maybe_unused]] Index place = 0) {
#ifdef __GNUC__
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(array) + place * sizeof(T)));
#endif
}

// These sums start from their first term, because g++ keeps one that starts from Lanes::Zero() in memory.

template <Real S>
S padded_sum(const S* x, Index width) {
  Lanes<S> sum = lanes(x);
  for (Index j = lane_count; j < width; j += lane_count) sum += lanes(x + j);
  return sum.sum();
}

/// The dot product of two padded rows, but for the sum across the lanes.
template <Real S>
Lanes<S> padded_products(const S* x, const S* y, Index width) {
  Lanes<S> sum = lanes(x) * lanes(y);
  for (Index j = lane_count; j < width; j += lane_count) sum += lanes(x + j) * lanes(y + j);
  return sum;
}

/// y += a x, on rows of any width; fastest on multiples of 8.
template <Real S>
void add_scaled(S a, const S* x, S* y, Index width) {
  Index j = 0;
  for (; j + lane_count <= width; j += lane_count) lanes(y + j) += a * lanes(x + j);
  if (j + lane_count / 2 <= width) {
    using Half = Eigen::Array<S, lane_count / 2, 1>;
    Half::Map(y + j) += a * Half::Map(x + j);
    j += lane_count / 2;
  }
  for (; j < width; ++j) y[j] += a * x[j];
}

/// On rows of any width.
template <Real S>
S dot(const S* x, const S* y, Index width) {
  Index j = width / lane_count * lane_count;
  S sum = j > 0 ? padded_products(x, y, j).sum() : 0;
  for (; j < width; ++j) sum += x[j] * y[j];
  return sum;
}

/// sum += x y, entry by entry, on rows of any width; fastest on multiples of 32 bytes.
template <Real S>
void add_products(const S* x, const S* y, S* sum, Index width) {
  using Piece = Eigen::Array<S, 32 / sizeof(S), 1>;
  Index j = 0;
  for (; j + Piece::RowsAtCompileTime <= width; j += Piece::RowsAtCompileTime)
    Piece::Map(sum + j) += Piece::Map(x + j) * Piece::Map(y + j);
  for (; j < width; ++j) sum[j] += x[j] * y[j];
}

}  // namespace latent::detail

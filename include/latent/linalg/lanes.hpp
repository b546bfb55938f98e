#pragma once

#include <array>
#include <latent/core/hints.hpp>
#include <latent/core/types.hpp>
#include <type_traits>

/// Hot loops step through zero-padded rows, 16 numbers at a time.
namespace latent::detail {

inline constexpr Index lane_count = 16;

constexpr Index padded(Index width) { return divide_up(width, lane_count) * lane_count; }

namespace simd = Eigen::internal;

/// A few numbers in vector registers. It stands on Eigen's packets, as a fixed `Eigen::Array` does, but has no
/// expression templates to compile. A single number converts to it.
template <Real S, Index Count = lane_count>
class Lanes {
  using Packet = std::conditional_t<Count == 1, S, typename simd::find_best_packet<S, Count>::type>;
  static constexpr Index step = simd::unpacket_traits<Packet>::size;
  static constexpr Index parts = Count / step;

 public:
  Lanes() = default;
  Lanes(const Lanes&) = default;
  /// Only a variable can be changed: a temporary is a copy of what is in memory.
  Lanes& operator=(const Lanes&) & = default;
  EIGEN_ALWAYS_INLINE Lanes(S x) {  // NOLINT(google-explicit-constructor)
    LATENT_UNROLL for (Index p = 0; p < parts; ++p) at_[p] = simd::pset1<Packet>(x);
  }

  EIGEN_ALWAYS_INLINE static Lanes load(const S* first) {
    Lanes x;
    LATENT_UNROLL for (Index p = 0; p < parts; ++p) x.at_[p] = simd::ploadu<Packet>(first + p * step);
    return x;
  }

  EIGEN_ALWAYS_INLINE void store(S* first) const {
    LATENT_UNROLL for (Index p = 0; p < parts; ++p) simd::pstoreu(first + p * step, at_[p]);
  }

#define LATENT_IN_EACH_LANE(signature, formula)                         \
  EIGEN_ALWAYS_INLINE friend Lanes signature {                          \
    Lanes z;                                                            \
    LATENT_UNROLL for (Index p = 0; p < parts; ++p) z.at_[p] = formula; \
    return z;                                                           \
  }
  LATENT_IN_EACH_LANE(operator+(const Lanes & x, const Lanes & y), simd::padd(x.at_[p], y.at_[p]))
  LATENT_IN_EACH_LANE(operator-(const Lanes & x, const Lanes & y), simd::psub(x.at_[p], y.at_[p]))
  LATENT_IN_EACH_LANE(operator*(const Lanes & x, const Lanes & y), simd::pmul(x.at_[p], y.at_[p]))
  LATENT_IN_EACH_LANE(operator/(const Lanes & x, const Lanes & y), simd::pdiv(x.at_[p], y.at_[p]))
  LATENT_IN_EACH_LANE(max(const Lanes& x, const Lanes& y), simd::pmax(x.at_[p], y.at_[p]))
  LATENT_IN_EACH_LANE(min(const Lanes& x, const Lanes& y), simd::pmin(x.at_[p], y.at_[p]))
  LATENT_IN_EACH_LANE(abs(const Lanes& x), simd::pabs(x.at_[p]))
  LATENT_IN_EACH_LANE(square(const Lanes& x), simd::pmul(x.at_[p], x.at_[p]))
  LATENT_IN_EACH_LANE(exp(const Lanes& x), simd::pexp(x.at_[p]))
  LATENT_IN_EACH_LANE(log(const Lanes& x), simd::plog(x.at_[p]))
#undef LATENT_IN_EACH_LANE

  EIGEN_ALWAYS_INLINE void operator+=(const Lanes& y) & { *this = *this + y; }
  EIGEN_ALWAYS_INLINE void operator-=(const Lanes& y) & { *this = *this - y; }
  EIGEN_ALWAYS_INLINE void operator*=(const Lanes& y) & { *this = *this * y; }

  [[nodiscard]] EIGEN_ALWAYS_INLINE S sum() const {
    Packet total = at_[0];
    LATENT_UNROLL for (Index p = 1; p < parts; ++p) total = simd::padd(total, at_[p]);
    return simd::predux(total);
  }

  [[nodiscard]] EIGEN_ALWAYS_INLINE S largest() const {
    Packet peak = at_[0];
    LATENT_UNROLL for (Index p = 1; p < parts; ++p) peak = simd::pmax(peak, at_[p]);
    return simd::predux_max(peak);
  }

 private:
  Packet at_[parts];  // std::array would drop the packet's alignment
};

/// Lanes in memory, which can be assigned to. They are read when this is made.
template <Real S, Index Count>
class LanesAt : public Lanes<S, Count> {
 public:
  EIGEN_ALWAYS_INLINE explicit LanesAt(S* first) : Lanes<S, Count>(Lanes<S, Count>::load(first)), first_(first) {}
  LanesAt(const LanesAt&) = delete;

  // NOLINTBEGIN(misc-unconventional-assign-operator): the object is a temporary
  EIGEN_ALWAYS_INLINE void operator=(const Lanes<S, Count>& y) && { y.store(first_); }
  EIGEN_ALWAYS_INLINE void operator=(const LanesAt& y) && { y.store(first_); }
  // NOLINTEND(misc-unconventional-assign-operator)
  EIGEN_ALWAYS_INLINE void operator+=(const Lanes<S, Count>& y) && { (*this + y).store(first_); }

 private:
  S* first_;
};

template <Index Count = lane_count, Real S>
EIGEN_ALWAYS_INLINE LanesAt<S, Count> lanes(S* first) {
  return LanesAt<S, Count>(first);
}

template <Index Count = lane_count, Real S>
EIGEN_ALWAYS_INLINE Lanes<S, Count> lanes(const S* first) {
  return Lanes<S, Count>::load(first);
}

/// The dot product of two padded rows, but for the sum across the lanes.
template <Real S>
Lanes<S> padded_products(const S* x, const S* y, Index width) {
  Lanes<S> sum = lanes(x) * lanes(y);
  for (Index j = lane_count; j < width; j += lane_count) sum += lanes(x + j) * lanes(y + j);
  return sum;
}

/// Covers a row with calls of step<Count>(first), and what is left of it with step<1>(first).
template <Index Count, class Step>
EIGEN_ALWAYS_INLINE void in_lanes(Index width, const Step& step) {
  Index j = 0;
  for (; j + Count <= width; j += Count) step.template operator()<Count>(j);
  for (; j < width; ++j) step.template operator()<1>(j);
}

/// y = f(x, ...) entry by entry, on rows of any width; fastest on multiples of 32 bytes. f takes lanes of any count.
template <Real S, class F, std::same_as<S>... Each>
EIGEN_ALWAYS_INLINE void set_row(S* y, Index width, const F& f, const Each*... x) {
  constexpr Index few = 32 / sizeof(S);
  Index j = 0;
  for (; j + lane_count <= width; j += lane_count) f(lanes(x + j)...).store(y + j);
  for (; j + few <= width; j += few) f(lanes<few>(x + j)...).store(y + j);
  for (; j < width; ++j) f(lanes<1>(x + j)...).store(y + j);
}

/// y += a x.
template <Real S>
void add_scaled(S a, const S* x, S* y, Index width) {
  set_row(y, width, [a](const auto& term, const auto& sum) { return sum + a * term; }, x, y);
}

/// y = a x.
template <Real S>
void set_scaled(S a, const S* x, S* y, Index width) {
  set_row(y, width, [a](const auto& entry) { return a * entry; }, x);
}

/// y = a x + b.
template <Real S>
void set_affine(S a, S b, const S* x, S* y, Index width) {
  set_row(y, width, [a, b](const auto& entry) { return a * entry + b; }, x);
}

/// z = x y, entry by entry.
template <Real S>
void set_products(const S* x, const S* y, S* z, Index width) {
  set_row(z, width, [](const auto& a, const auto& b) { return a * b; }, x, y);
}

/// z += x y, entry by entry.
template <Real S>
void add_products(const S* x, const S* y, S* z, Index width) {
  set_row(z, width, [](const auto& a, const auto& b, const auto& sum) { return sum + a * b; }, x, y, z);
}

/// y += x, in double.
template <Real S>
void add_widened(const S* x, double* y, Index width) {
  in_lanes<lane_count>(width, [&]<Index Count>(Index j) {
    std::array<double, Count> wide;
    for (Index i = 0; i < Count; ++i) wide[i] = x[j + i];
    lanes<Count>(y + j) += lanes<Count>(wide.data());
  });
}

/// On rows of any width.
template <Real S>
S dot(const S* x, const S* y, Index width) {
  Index j = width / lane_count * lane_count;
  S sum = j > 0 ? padded_products(x, y, j).sum() : 0;
  for (; j < width; ++j) sum += x[j] * y[j];
  return sum;
}

inline double sum_of(const double* x, Index width) {
  Lanes<double> sums = 0;
  Index j = 0;
  for (; j + lane_count <= width; j += lane_count) sums += lanes(x + j);
  double sum = sums.sum();
  for (; j < width; ++j) sum += x[j];
  return sum;
}

/// (x, y) = (c x + s y, c y - s x).
inline void rotate(double c, double s, double* x, double* y, Index width) {
  in_lanes<8>(width, [&]<Index Count>(Index j) {
    const Lanes<double, Count> first = lanes<Count>(x + j);
    const Lanes<double, Count> second = lanes<Count>(y + j);
    lanes<Count>(x + j) = c * first + s * second;
    lanes<Count>(y + j) = c * second - s * first;
  });
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <array>
#include <latent/core/detail/hints.hpp>
#include <latent/core/types.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/registers.hpp>

/// Kernels step through zero-padded rows, 16 numbers at a time.
namespace latent::detail {

inline constexpr Index lane_count = 16;

constexpr Index padded(Index width) { return divide_up(width, lane_count) * lane_count; }

/// Rows of doubles that are padded to this are whole registers under every instruction set.
inline constexpr Index doubles_in_line = 8;

/// A strip is as many doubles as fill an eighth of the registers, so that several strips can be summed in them.
template <class Isa>
inline constexpr Index strip_width = Isa::registers / 8 * register_size<Isa, double>;
inline constexpr Index widest_strip = 32;

// Otherwise clang fuses a product and a sum only within one expression.
#ifdef __clang__
#define LATENT_MAY_FUSE _Pragma("clang fp contract(fast)")
#else
#define LATENT_MAY_FUSE
#endif

/// A few numbers in registers of `Size` each, with the arithmetic of one number, which converts to it. P counts the
/// registers from 0: folds over it compile faster than loops.
template <Real S, Index Size, Index... P>
class Registers {
  using Packet = Register<S, Size>;
  using Steps = Whole<Size * sizeof(S)>;

 public:
  static constexpr Index count = Size * sizeof...(P);

  Registers() = default;
  /// Written out, so that where a call is not inlined the value goes through memory under every instruction set.
  LATENT_INLINE Registers(const Registers& x) : at_{x.at_[P]...} {}
  /// Only a variable can be changed: a temporary is a copy of what is in memory.
  Registers& operator=(const Registers& x) & = default;
  LATENT_INLINE Registers(S x) {  // NOLINT(google-explicit-constructor)
    Steps::broadcast(at_[0], x);
    ((at_[P] = at_[0]), ...);
  }

  LATENT_INLINE static Registers load(const S* first) {
    Registers x;
    (load_register(x.at_[P], first + P * Size), ...);
    return x;
  }

  LATENT_INLINE void store(S* first) const { (store_register(at_[P], first + P * Size), ...); }

#define LATENT_IN_EACH_PART(signature, expression) \
  LATENT_INLINE friend Registers signature {       \
    LATENT_MAY_FUSE Registers z;                   \
    ((expression), ...);                           \
    return z;                                      \
  }
  LATENT_IN_EACH_PART(operator+(const Registers & x, const Registers & y), z.at_[P] = x.at_[P] + y.at_[P])
  LATENT_IN_EACH_PART(operator-(const Registers & x, const Registers & y), z.at_[P] = x.at_[P] - y.at_[P])
  LATENT_IN_EACH_PART(operator*(const Registers & x, const Registers & y), z.at_[P] = x.at_[P] * y.at_[P])
  LATENT_IN_EACH_PART(operator/(const Registers & x, const Registers & y), z.at_[P] = x.at_[P] / y.at_[P])
  LATENT_IN_EACH_PART(larger(const Registers& x, const Registers& y), Steps::larger(z.at_[P], x.at_[P], y.at_[P]))
  LATENT_IN_EACH_PART(smaller(const Registers& x, const Registers& y), Steps::smaller(z.at_[P], x.at_[P], y.at_[P]))
  /// The value where x > y, and 0 elsewhere.
  LATENT_IN_EACH_PART(where_above(const Registers& x, const Registers& y, const Registers& value),
                      Steps::where_above(z.at_[P], x.at_[P], y.at_[P], value.at_[P]))
  LATENT_IN_EACH_PART(square(const Registers& x), z.at_[P] = x.at_[P] * x.at_[P])
  LATENT_IN_EACH_PART(abs(const Registers& x), (take_abs<S, Size>(z.at_[P] = x.at_[P])))
  LATENT_IN_EACH_PART(exp(const Registers& x), take_exp<Size>(z.at_[P] = x.at_[P]))
  LATENT_IN_EACH_PART(log(const Registers& x), take_log<Size>(z.at_[P] = x.at_[P]))
#undef LATENT_IN_EACH_PART

  LATENT_INLINE void operator+=(const Registers& y) & { LATENT_MAY_FUSE((at_[P] += y.at_[P]), ...); }
  LATENT_INLINE void operator-=(const Registers& y) & { LATENT_MAY_FUSE((at_[P] -= y.at_[P]), ...); }
  LATENT_INLINE void operator*=(const Registers& y) & { LATENT_MAY_FUSE((at_[P] *= y.at_[P]), ...); }

  /// The sum of the registers.
  [[nodiscard]] LATENT_INLINE Registers<S, Size, 0> folded() const {
    Registers<S, Size, 0> total;
    total.at_[0] = (... + at_[P]);
    return total;
  }

  [[nodiscard]] LATENT_INLINE S sum() const {
    const Packet total = (... + at_[P]);
    return fold<false, S, Size>(total);
  }

  [[nodiscard]] LATENT_INLINE S largest() const {
    Packet peak = at_[0];
    ((P > 0 ? Steps::larger(peak, peak, at_[P]) : void()), ...);
    return fold<true, S, Size>(peak);
  }

 private:
  template <Real, Index, Index...>
  friend class Registers;

  alignas(Size * sizeof(S)) Packet at_[sizeof...(P)];  // std::array would drop the vector attributes
};

template <Real S, Index Size, Index... P>
Registers<S, Size, P...> registers_for(std::integer_sequence<Index, P...>);

template <Real S, Index Size, Index Count>
struct LanesOf {
  using Type =
      decltype(registers_for<S, std::min(Count, Size)>(std::make_integer_sequence<Index, divide_up(Count, Size)>()));
};

template <Real S, Index Size>
using OneRegister = Registers<S, Size, 0>;

/// `Count` numbers, in the widest registers that they fill.
template <class Isa, Real S, Index Count = lane_count>
using Lanes = typename LanesOf<S, register_size<Isa, S>, Count>::Type;

/// Lanes in memory, which can be assigned to. They are read when this is made.
template <class Values, Real S>
class LanesAt : public Values {
 public:
  LATENT_INLINE explicit LanesAt(S* first) : Values(Values::load(first)), first_(first) {}
  LanesAt(const LanesAt&) = delete;

  // NOLINTBEGIN(misc-unconventional-assign-operator): the object is a temporary
  LATENT_INLINE void operator=(const Values& y) && { y.store(first_); }
  LATENT_INLINE void operator=(const LanesAt& y) && { y.store(first_); }
  // NOLINTEND(misc-unconventional-assign-operator)
  LATENT_INLINE void operator+=(const Values& y) && { (*this + y).store(first_); }

 private:
  S* first_;
};

template <class Isa, Index Count = lane_count, Real S>
LATENT_INLINE inline LanesAt<Lanes<Isa, S, Count>, S> lanes(S* first) {
  return LanesAt<Lanes<Isa, S, Count>, S>(first);
}

template <class Isa, Index Count = lane_count, Real S>
LATENT_INLINE inline Lanes<Isa, S, Count> lanes(const S* first) {
  return Lanes<Isa, S, Count>::load(first);
}

/// Covers a padded row of floats with calls of step<Values>(first). A panel is as wide as lets four of them fill half
/// of the registers.
template <class Isa, Index Count = std::max(lane_count, Isa::registers / 8 * register_size<Isa, float>), class Step>
LATENT_INLINE inline void in_panels(Index width, const Step& step, Index j = 0) {
  for (; j + Count <= width; j += Count) step.template operator()<Lanes<Isa, float, Count>>(j);
  if constexpr (Count > lane_count) in_panels<Isa, Count / 2>(width, step, j);
}

/// Divides a few numbers, each by the sum across some lanes. Together that is several times as fast as one by one.
template <class Isa>
class Quotients {
 public:
  static constexpr Index capacity = 32;

  /// Adds to the i-th sum, or starts it.
  template <class Values>
  LATENT_INLINE void add(Index i, const Values& terms, bool is_first = true) {
    Terms sum = terms.folded();
    if (!is_first) sum += Terms::load(&terms_[i * size]);
    sum.store(&terms_[i * size]);
  }

  /// dividend(i) over the i-th sum, for the first `count`. The result lasts until the next call.
  template <std::invocable<Index> Dividend>
  LATENT_INLINE const float* divide(Index count, const Dividend& dividend) {
    for (Index i = count; i % size != 0; ++i) add(i, Terms(quotients_[i] = 1));
    for (Index i = 0; i < count; ++i) quotients_[i] = dividend(i);
    for (Index first = 0; first < count; first += size) {
      Register<float, size> sums[size];
      LATENT_UNROLL for (Index i = 0; i < size; ++i) load_register(sums[i], &terms_[(first + i) * size]);
      sum_each(sums);
      Register<float, size> quotients;
      load_register(quotients, &quotients_[first]);
      quotients /= sums[0];
      store_register(quotients, &quotients_[first]);
    }
    return quotients_.data();
  }

 private:
  static constexpr Index size = register_size<Isa, float>;
  using Terms = OneRegister<float, size>;

  alignas(64) std::array<float, capacity * size> terms_;

  alignas(64) std::array<float, capacity> quotients_;
};

/// The dot product of two padded rows, but for the sum across the lanes.
template <class Isa, Real S>
LATENT_INLINE inline Lanes<Isa, S> padded_products(const S* x, const S* y, Index width) {
  Lanes<Isa, S> sum = lanes<Isa>(x) * lanes<Isa>(y);
  for (Index j = lane_count; j < width; j += lane_count) sum += lanes<Isa>(x + j) * lanes<Isa>(y + j);
  return sum;
}

}  // namespace latent::detail

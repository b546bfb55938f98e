#pragma once

#include <algorithm>
#include <latent/core/detail/hints.hpp>
#include <latent/core/types.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>

/// Operations on rows of any width. Inside a kernel, name its instruction set, as in `dot<Isa>(x, y, width)`.
namespace latent::detail {

/// Covers a row with calls of step<Values>(first): whole registers, then narrower ones, then single numbers.
template <class Isa, Real S, class Step>
LATENT_INLINE inline void along_row(Index width, const Step& step) {
  constexpr Index size = register_size<Isa, S>;
  Index j = 0;
  for (; j + size <= width; j += size) step.template operator()<OneRegister<S, size>>(j);
  if constexpr (Isa::bytes >= 64) {
    if (j + size / 2 <= width) step.template operator()<OneRegister<S, size / 2>>(j), j += size / 2;
  }
  if constexpr (constexpr Index few = 16 / sizeof(S); Isa::bytes >= 32) {
    if (j + few <= width) step.template operator()<OneRegister<S, few>>(j), j += few;
  }
  if constexpr (sizeof(S) == 8) {
    if (j < width) step.template operator()<OneRegister<S, 1>>(j);
  } else {
    // The bound tells the compiler that vectorising this would be in vain.
    for (int rest = 0; rest < 3 && j < width; ++rest) step.template operator()<OneRegister<S, 1>>(j++);
  }
}

/// The same for a long step on a row of doubles: two registers at a time, to overlap their waits, then single numbers.
template <class Isa, class Step>
LATENT_INLINE inline void along_long_row(Index width, const Step& step) {
  constexpr Index count = 2 * register_size<Isa, double>;
  Index j = 0;
  for (; j + count <= width; j += count) step.template operator()<Lanes<Isa, double, count>>(j);
  for (; j < width; ++j) step.template operator()<OneRegister<double, 1>>(j);
}

/// y = f(x, ...) entry by entry. f takes lanes of any count.
template <class Isa = Widest, Real S, class F, std::same_as<S>... Each>
LATENT_INLINE inline void set_row(S* y, Index width, const F& f, const Each*... x) {
  on<Isa>([=]<class Own>() LATENT_INLINE {
    // Copies, which the stores cannot alias.
    along_row<Own, S>(width, [=]<class Values>(Index j) LATENT_INLINE { f(Values::load(x + j)...).store(y + j); });
  });
}

/// The sum of f(x, ...) over the entries.
template <class Isa = Widest, class F, Real S, std::same_as<S>... Each>
LATENT_INLINE inline S sum_along(Index width, const F& f, const S* x, const Each*... others) {
  return on<Isa>([=]<class Own>() LATENT_INLINE {
    // Several registers at a time, since each addition waits for the last.
    constexpr Index count = std::max<Index>(8, 2 * register_size<Own, S>);
    using Sums = Lanes<Own, S, count>;
    const Index whole = width / count * count;
    S sum = 0;
    if (whole > 0) {
      Sums sums = 0;
      for (Index j = 0; j < whole; j += count) sums += f(Sums::load(x + j), Sums::load(others + j)...);
      sum = sums.sum();
    }
    along_row<Own, S>(width - whole, [&]<class Values>(Index j) LATENT_INLINE {
      sum += f(Values::load(x + whole + j), Values::load(others + whole + j)...).sum();
    });
    return sum;
  });
}

/// y += a x.
template <class Isa = Widest, Real S>
LATENT_INLINE inline void add_scaled(S a, const S* x, S* y, Index width) {
  set_row<Isa>(y, width, [a](const auto& term, const auto& sum) LATENT_INLINE { return sum + a * term; }, x, y);
}

/// y = a x.
template <class Isa = Widest, Real S>
LATENT_INLINE inline void set_scaled(S a, const S* x, S* y, Index width) {
  set_row<Isa>(y, width, [a](const auto& entry) LATENT_INLINE { return a * entry; }, x);
}

/// y = a x + b.
template <class Isa = Widest, Real S>
LATENT_INLINE inline void set_affine(S a, S b, const S* x, S* y, Index width) {
  set_row<Isa>(y, width, [a, b](const auto& entry) LATENT_INLINE { return a * entry + b; }, x);
}

/// z = x y, entry by entry.
template <class Isa = Widest, Real S>
LATENT_INLINE inline void set_products(const S* x, const S* y, S* z, Index width) {
  set_row<Isa>(z, width, [](const auto& a, const auto& b) LATENT_INLINE { return a * b; }, x, y);
}

/// z += x y, entry by entry.
template <class Isa = Widest, Real S>
LATENT_INLINE inline void add_products(const S* x, const S* y, S* z, Index width) {
  set_row<Isa>(
      z, width, [](const auto& a, const auto& b, const auto& sum) LATENT_INLINE { return sum + a * b; }, x, y, z);
}

/// y += x, in double.
template <Real S>
void add_widened(const S* x, double* y, Index width) {
  at_widest([=]<class Isa>() {
    constexpr Index size = register_size<Isa, double>;
    Index j = 0;
    for (; j + size <= width; j += size) {
      Register<double, size> sum;
      Register<double, size> term;
      load_register(sum, y + j);
      load_widened(term, x + j);
      sum += term;
      store_register(sum, y + j);
    }
    for (; j < width; ++j) y[j] += x[j];
  });
}

template <class Isa = Widest, Real S>
LATENT_INLINE inline S dot(const S* x, const S* y, Index width) {
  return sum_along<Isa>(width, [](const auto& a, const auto& b) LATENT_INLINE { return a * b; }, x, y);
}

template <class Isa = Widest, Real S>
LATENT_INLINE inline S sum_of(const S* x, Index width) {
  return sum_along<Isa>(width, [](const auto& entry) LATENT_INLINE { return entry; }, x);
}

/// (x, y) = (c x + s y, c y - s x).
template <class Isa = Widest, Real S>
LATENT_INLINE inline void rotate(S c, S s, S* x, S* y, Index width) {
  on<Isa>([=]<class Own>() LATENT_INLINE {
    along_row<Own, S>(width, [=]<class Values>(Index j) LATENT_INLINE {
      const Values first = Values::load(x + j);
      const Values second = Values::load(y + j);
      (c * first + s * second).store(x + j);
      (c * second - s * first).store(y + j);
    });
  });
}

}  // namespace latent::detail

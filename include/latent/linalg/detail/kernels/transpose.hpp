#pragma once

#include <latent/core/detail/strided.hpp>
#include <latent/linalg/detail/kernels/registers.hpp>

namespace latent::detail {

/// to(j, i) = (x(i, j) - shifts[j]) scale, where the rows of `to` are x.rows long.
template <Real S>
void set_moved_transpose(const Strided<const S>& x, const double* shifts, double scale, double* to) {
  at_widest([=]<class Isa>() {
    constexpr Index size = register_size<Isa, double>;
    constexpr Index ahead = 32;
    const Index whole = x.rows / size * size;
    // A few rows at a time, which are read from end to end.
    for (Index i = 0; i < whole; i += size) {
      const auto store = [&](Index j, const Register<double, size>& column) LATENT_INLINE {
        Register<double, size> shift;
        Register<double, size> factor;
        Whole<sizeof shift>::broadcast(shift, shifts[j]);
        Whole<sizeof shift>::broadcast(factor, scale);
        const Register<double, size> moved = (column - shift) * factor;
        store_register(moved, to + j * x.rows + i);
      };
      if (x.row_step == 1) {
        for (Index j = 0; j < x.cols; ++j) {
          Register<double, size> column;
          prefetch(&x(i, j), ahead);
          load_widened(column, &x(i, j));
          store(j, column);
        }
        continue;
      }
      // A square may run on into the next row, if there is one and no gap before it.
      const bool may_overrun = x.row_step == x.cols && (x.rows - i - size) * x.cols >= size;
      Index j = 0;
      for (; x.col_step == 1 && j < x.cols && (may_overrun || j + size <= x.cols); j += size) {
        Register<double, size> square[size];
        LATENT_UNROLL for (Index r = 0; r < size; ++r) {
          prefetch(&x(i + r, j), ahead * x.row_step);
          load_widened(square[r], &x(i + r, j));
        }
        transpose(square);
        LATENT_UNROLL for (Index c = 0; c < size; ++c) {
          if (j + c < x.cols) store(j + c, square[c]);
        }
      }
      for (; j < x.cols; ++j) {
        for (Index r = i; r < i + size; ++r) to[j * x.rows + r] = (x(r, j) - shifts[j]) * scale;
      }
    }
    for (Index i = whole; i < x.rows; ++i) {
      for (Index j = 0; j < x.cols; ++j) to[j * x.rows + i] = (x(i, j) - shifts[j]) * scale;
    }
  });
}

}  // namespace latent::detail

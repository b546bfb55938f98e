#pragma once

#include <latent/core/detail/strided.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>

namespace latent::detail {

/// to(j, i) = (x(i, j) - shifts[j]) scale, by squares in registers. It reads rows up to a whole number of registers.
template <std::same_as<double> S>
void transpose_squares(const Strided<const S>& x, const S* shifts, S scale, S* to, Index to_step) {
  at_widest([=]<class Isa>() {
    constexpr Index size = register_size<Isa, S>;
    constexpr Index rows_ahead = 32;
    for (Index i = 0; i < x.rows; i += size) {
      for (Index j = 0; j < x.cols; j += size) {
        Register<S, size> square[size];
        const S* row = x.data + i * x.row_step + j;
        LATENT_UNROLL for (Index r = 0; r < size; ++r, row += x.row_step) {
          prefetch(row, rows_ahead * x.row_step);
          load_register(square[r], row);
        }
        transpose(square);
        for (Index c = 0; c < size && j + c < x.cols; ++c) {
          using Column = OneRegister<S, size>;
          ((Column::load(reinterpret_cast<const S*>(&square[c])) - shifts[j + c]) * scale)
              .store(to + (j + c) * to_step + i);
        }
      }
    }
  });
}

/// to(j, i) = (x(i, j) - shifts[j]) scale, where the rows of `to` are x.rows long.
template <Real S>
void set_moved_transpose(const Strided<const S>& x, const double* shifts, double scale, double* to) {
  // A few rows at a time, which are read from end to end.
  constexpr Index strip = 8;
  constexpr Index ahead = 32;
  Strided<const S> done = x.corner(0, 0, 0, 0);
  if constexpr (std::same_as<S, double>) {
    // A square may run on into the next rows, if there is no gap before them. The last strip then has none after it.
    const bool overruns = x.cols % strip != 0 && x.row_step == x.cols;
    const Index rows = x.col_step == 1 ? x.rows - (overruns ? divide_up(strip, x.cols) : 0) : 0;
    done = x.corner(0, 0, std::max<Index>(rows, 0) / strip * strip, overruns ? x.cols : x.cols / strip * strip);
    transpose_squares(done, shifts, scale, to, x.rows);
  }
  for (Index i = 0; i < x.rows; i += strip) {
    const Index count = std::min(strip, x.rows - i);
    for (Index j = i < done.rows ? done.cols : 0; j < x.cols; ++j) {
      const S* const from = &x(i, j);
      double* const column = to + j * x.rows + i;
      const double shift = shifts[j];
      prefetch(from, (ahead + j % strip) * x.row_step);
      if (count == strip) {
        LATENT_UNROLL for (Index r = 0; r < strip; ++r) column[r] = (from[r * x.row_step] - shift) * scale;
      } else {
        for (Index r = 0; r < count; ++r) column[r] = (from[r * x.row_step] - shift) * scale;
      }
    }
  }
}

}  // namespace latent::detail

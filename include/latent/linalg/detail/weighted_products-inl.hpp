#pragma once

#include <algorithm>
#include <array>
#include <latent/linalg/detail/aligned_matrix.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/weighted_products.hpp>

namespace latent::detail {

template <class Isa>
inline constexpr Index dot_tile_rows = Isa::registers == 32 ? 4 : 3;
inline constexpr Index dot_tile_cols = 4;

/// C += A diag(weights) B' for one tile of C. In a smaller tile, the last row of A or B is repeated and not kept.
template <class Isa>
LATENT_INLINE inline void add_dot_tile(const Strided<double> c, const Strided<const double>& a, const double* weights,
                                       const Strided<const double>& b) {
  constexpr Index size = register_size<Isa, double>;
  constexpr Index height = dot_tile_rows<Isa>;
  using Packet = Lanes<Isa, double, size>;
  std::array<const double*, height> left;
  std::array<const double*, dot_tile_cols> right;
  LATENT_UNROLL for (Index i = 0; i < height; ++i) left[i] = &a(std::min(i, a.rows - 1), 0);
  LATENT_UNROLL for (Index j = 0; j < dot_tile_cols; ++j) right[j] = &b(std::min(j, b.rows - 1), 0);
  // The last step overlaps the one before it, and there its weights are zero.
  std::array<double, size> last_weights{};
  const Index last = a.cols - size;
  for (Index p = (a.cols - 1) / size * size; p < a.cols; ++p) last_weights[p - last] = weights[p];

  std::array<Packet, height * dot_tile_cols> sums;
  LATENT_UNROLL for (Packet& sum : sums) sum = 0;
  for (Index step = 0; step < a.cols; step += size) {
    const Index p = std::min(step, last);
    const Packet weight = Packet::load(step < last ? weights + p : last_weights.data());
    LATENT_UNROLL for (Index i = 0; i < height; ++i) {
      const Packet counted = weight * lanes<Isa, size>(left[i] + p);
      LATENT_UNROLL for (Index j = 0; j < dot_tile_cols; ++j) {
        sums[i * dot_tile_cols + j] += counted * lanes<Isa, size>(right[j] + p);
      }
    }
  }
  std::array<double, height * dot_tile_cols> tile;
  LATENT_UNROLL for (Index s = 0; s < height * dot_tile_cols; ++s) tile[s] = sums[s].sum();
  for (Index i = 0; i < c.rows; ++i) {
    for (Index j = 0; j < c.cols; ++j) c(i, j) += tile[i * dot_tile_cols + j];
  }
}

LATENT_LINKED void add_weighted_products(const Strided<double>& c, const Strided<const double>& a,
                                         const double* weights, const Strided<const double>& b, Part part) {
  // Each entry ends in a sum across the lanes, so GEMM wins unless the rows are long and few.
  if (a.cols < 12 * std::max<Index>(1, std::min(a.rows, b.rows))) {
    AlignedMatrix<double> counted(b.rows, b.cols);
    for (Index j = 0; j < b.rows; ++j) set_products(&b(j, 0), weights, row_of(counted, j), b.cols);
    return gemm(c, {}, a, Strided<const double>{counted.data(), b.cols, b.rows, 1, b.cols}, part);
  }
  at_widest([&]<class Isa>() {
    for (Index i = 0; i < c.rows; i += dot_tile_rows<Isa>) {
      const Index wanted = part == Part::all ? c.cols : std::min(c.cols, i + dot_tile_rows<Isa>);
      for (Index j = 0; j < wanted; j += dot_tile_cols) {
        add_dot_tile<Isa>(c.corner(i, j, dot_tile_rows<Isa>, dot_tile_cols), a.corner(i, 0, dot_tile_rows<Isa>, a.cols),
                          weights, b.corner(j, 0, dot_tile_cols, b.cols));
      }
    }
  });
}

LATENT_LINKED void add_weighted_products(const Strided<double>& c, const Matrix<double>& a, const double* weights,
                                         const Matrix<double>& b, Part part) {
  add_weighted_products(c, strided<const double>(a), weights, strided<const double>(b), part);
}

}  // namespace latent::detail

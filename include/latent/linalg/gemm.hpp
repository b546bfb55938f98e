#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <latent/core/types.hpp>
#include <latent/core/views.hpp>
#include <latent/linalg/lanes.hpp>

/// Every dense product goes through here. Ours have one thin side, where Eigen's GEMM spends much of its time copying
/// the other; and it compiles each new combination of operand types at a cost of about a second.
namespace latent::detail {

/// A matrix in either storage order.
template <class S>
struct Strided {
  S* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_step = 0;
  Index col_step = 0;

  S& operator()(Index i, Index j) const { return data[i * row_step + j * col_step]; }

  [[nodiscard]] Strided transposed() const { return {data, cols, rows, col_step, row_step}; }

  /// At most `height` x `width` entries from (i, j) on.
  [[nodiscard]] Strided corner(Index i, Index j, Index height, Index width) const {
    return {&(*this)(i, j), std::min(height, rows - i), std::min(width, cols - j), row_step, col_step};
  }
};

template <class S, class M>
Strided<S> strided(M& x) {
  return {x.data(), x.rows(), x.cols(), x.rowStride(), x.colStride()};
}

/// Which entries of a product are wanted. With `lower`, those above the diagonal are left in no useful state.
enum class Part : std::uint8_t { all, lower };

template <Real S>
using Packet = typename Eigen::internal::packet_traits<S>::type;

template <Real S>
inline constexpr Index packet_size = Eigen::internal::packet_traits<S>::size;

/// Six rows of two packets keep twelve sums in the sixteen registers of AVX2.
inline constexpr Index tile_rows = 6;

/// C += alpha A B for one tile of C, held in registers. B is a panel whose rows are `Packets` wide.
template <Index Packets, Real S>
LATENT_KERNEL void add_tile(const Strided<S> c, S alpha, const Strided<const S>& a, const S* panel) {
  using namespace Eigen::internal;
  constexpr Index size = packet_size<S>;
  std::array<const S*, tile_rows> rows{};
  Packet<S> sums[tile_rows * Packets];  // std::array would drop the packet's alignment
  LATENT_UNROLL for (Index i = 0; i < tile_rows; ++i) rows[i] = &a(std::min(i, a.rows - 1), 0);
  LATENT_UNROLL for (Packet<S>& sum : sums) sum = pset1<Packet<S>>(0);
  for (Index p = 0, at = 0; p < a.cols; ++p, at += a.col_step, panel += Packets * size) {
    prefetch(rows[0], at + 2 * tile_rows);  // the processor cannot foresee the steps through a column-major A
    LATENT_UNROLL for (Index s = 0; s < tile_rows * Packets; ++s) {
      sums[s] = pmadd(pset1<Packet<S>>(rows[s / Packets][at]), ploadu<Packet<S>>(panel + s % Packets * size), sums[s]);
    }
  }
  if (c.cols == Packets * size) {
    LATENT_UNROLL for (Index s = 0; s < tile_rows * Packets; ++s) {
      if (s / Packets >= c.rows) break;
      S* const target = c.data + s / Packets * c.row_step + s % Packets * size;
      pstoreu(target, pmadd(pset1<Packet<S>>(alpha), sums[s], ploadu<Packet<S>>(target)));
    }
    return;
  }
  std::array<S, tile_rows * Packets * size> tile;
  LATENT_UNROLL for (Index s = 0; s < tile_rows * Packets; ++s) pstoreu(&tile[s * size], sums[s]);
  for (Index i = 0; i < c.rows; ++i) {
    for (Index j = 0; j < c.cols; ++j) c(i, j) += alpha * tile[i * Packets * size + j];
  }
}

/// Copies B into panels of two packets' width, or one for a narrow last panel, padded with zeros.
template <Real S>
LATENT_KERNEL void pack_panels(const Strided<const S> b, S* panels) {
  constexpr Index size = packet_size<S>;
  for (Index j = 0; j < b.cols; j += 2 * size) {
    const Index filled = std::min(2 * size, b.cols - j);
    const Index width = filled > size ? 2 * size : size;
    if (filled < width) std::fill_n(panels, b.rows * width, S{0});
    const Index whole = b.col_step == 1 ? filled / size * size : 0;
    for (Index p = 0; p < b.rows && whole > 0; ++p) {
      using Piece = Eigen::Array<S, size, 1>;
      Piece::Map(panels + p * width) = Piece::Map(&b(p, j));
      if (whole > size) Piece::Map(panels + p * width + size) = Piece::Map(&b(p, j + size));
    }
    for (Index q = whole; q < filled; ++q) {
      for (Index p = 0; p < b.rows; ++p) panels[p * width + q] = b(p, j + q);
    }
    panels += b.rows * width;
  }
}

/// C += alpha A B, for a row-major C. A is read where it lies, and blocks of B are packed to stay in cache.
template <Real S>
void gemm(const Strided<S>& c, S alpha, const Strided<const S>& a, const Strided<const S>& b, Part part = Part::all) {
  constexpr Index panel_width = 2 * packet_size<S>;
  constexpr Index width = 1024 / sizeof(S);
  constexpr Index depth = 256;
  Vector<S> panels(std::min(depth, b.rows) * divide_up(std::min(width, b.cols), panel_width) * panel_width);
  for (Index p = 0; p < b.rows; p += depth) {
    for (Index left = 0; left < b.cols; left += width) {
      const Strided<const S> block = b.corner(p, left, depth, width);
      pack_panels(block, panels.data());
      for (Index i = 0; i < a.rows; i += tile_rows) {
        const Strided<const S> strip = a.corner(i, p, tile_rows, depth);
        for (Index j = 0; j < block.cols && (part == Part::all || left + j < i + tile_rows); j += panel_width) {
          const Strided<S> tile = c.corner(i, left + j, tile_rows, panel_width);
          (tile.cols > packet_size<S> ? add_tile<2, S> : add_tile<1, S>)(tile, alpha, strip, &panels[j * block.rows]);
        }
      }
    }
  }
}

/// C += alpha A B on this thread, for matrices, blocks or their transposes. C is row-major; A may be of another scalar.
template <class C, DenseInput A, DenseInput B>
void add_product(C&& c, double alpha, const A& a, const B& b, [[maybe_unused]] Part part = Part::all) {
  using S = typename B::Scalar;
  if constexpr (std::same_as<typename A::Scalar, S>) {
#ifdef EIGEN_USE_BLAS
    c.noalias() += static_cast<S>(alpha) * dense_view(a) * dense_view(b);
#else
    gemm(strided<S>(c), static_cast<S>(alpha), strided<const S>(a), strided<const S>(b), part);
#endif
  } else {
    using Converted =
        Eigen::Matrix<S, Eigen::Dynamic, Eigen::Dynamic, A::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor>;
    add_product(std::forward<C>(c), alpha, Converted(dense_view(a).template cast<S>()), b, part);
  }
}

/// A B on this thread.
template <DenseInput A, DenseInput B>
Matrix<typename B::Scalar> multiply(const A& a, const B& b) {
  Matrix<typename B::Scalar> c = Matrix<typename B::Scalar>::Zero(a.rows(), b.cols());
  add_product(c, 1, a, b);
  return c;
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <array>
#include <latent/core/types.hpp>
#include <latent/linalg/lanes.hpp>

/// The innermost steps of a dense product: a tile of it in registers, and the packing of B for that.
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

template <Real S>
inline constexpr Index packet_size = simd::packet_traits<S>::size;

/// A tile's sums take three quarters of the vector registers: 12 of AVX2's, and 24 of AVX-512's or ARM's.
inline constexpr Index tile_rows = 6;
inline constexpr Index short_tile_rows = 4;
#if defined(EIGEN_VECTORIZE_AVX512) || defined(__aarch64__)
inline constexpr Index tile_packets = 4;
#else
inline constexpr Index tile_packets = 2;
#endif

/// Memory that a later tile needs. Step p of this one asks for the line at first + p step, plus 0 to 7 turns.
template <Real S>
struct Upcoming {
  const S* base = nullptr;
  Index first = 0;
  Index step = 0;
  Index turn = 0;
};

/// A factor for a product, and whether the product is added to its target or takes its place.
template <Real S>
struct Scaling {
  S alpha = 1;
  bool overwrites = false;
};

/// Rows of B, each contiguous and of whole packets. A tile may leave a packed copy of them for the tiles below it.
template <Real S>
struct Panel {
  const S* data = nullptr;
  Index step = 0;
  S* copy = nullptr;
};

/// C += alpha A B for one tile of C, held in registers.
template <Index Height, Index Packets, Real S>
LATENT_KERNEL void add_tile(const Strided<S>& c, const Scaling<S>& scaling, const Strided<const S>& a, Panel<S> b,
                            const Upcoming<S>& next) {
  using Packet = typename simd::packet_traits<S>::type;
  constexpr Index size = packet_size<S>;
  // Two pointers reach all rows, since there are too few registers for one each. In a short tile their halves overlap.
  constexpr Index half = Height / 2;
  const Index down = a.rows > 1 ? a.row_step : 0;
  const S* upper = a.data;
  const S* lower = a.data + std::max<Index>(a.rows - half, 0) * down;
  const auto row_in_c = [&](Index i) { return i < half ? i : i - Height + c.rows; };
  const auto is_kept = [&](Index i) { return i < half ? i < c.rows : row_in_c(i) >= half; };
  std::array<Index, 8> turns;
  LATENT_UNROLL for (Index i = 0; i < 8; ++i) turns[i] = next.first + i * next.turn;
  const Index across = a.col_step;
  const Index step = next.step;

  Packet sums[Height * Packets];  // std::array would drop the packet's alignment
  LATENT_UNROLL for (Packet& sum : sums) sum = simd::pset1<Packet>(0);
  // A target that is to be overwritten is seldom in the cache.
  for (Index i = 0; i < c.rows && scaling.overwrites; ++i) {
    LATENT_UNROLL for (Index j = 0; j <= Packets; ++j) prefetch(&c(i, 0), j * size);
  }
  for (Index p = a.cols, ahead = 0;; ahead += step) {
    prefetch(next.base, ahead + turns[p & 7]);
    Packet row[Packets];
    LATENT_UNROLL for (Index j = 0; j < Packets; ++j) row[j] = simd::ploadu<Packet>(b.data + j * size);
    LATENT_UNROLL for (Index s = 0; s < Height * Packets; ++s) {
      const S entry = (s / Packets < half ? upper : lower)[s / Packets % half * down];
      sums[s] = simd::pmadd(simd::pset1<Packet>(entry), row[s % Packets], sums[s]);
    }
    if (Packets == tile_packets && b.copy != nullptr) {
      LATENT_UNROLL for (Index j = 0; j < Packets; ++j, b.copy += size) simd::pstoreu(b.copy, row[j]);
    }
    if (--p == 0) break;
    upper += across;
    lower += across;
    b.data += b.step;
  }
  if (c.rows == Height && c.cols == Packets * size) {
    const auto [alpha, overwrites] = scaling;
    const Strided<S> whole = c;  // a copy, which the stores cannot alias
    LATENT_UNROLL for (Index s = 0; s < Height * Packets; ++s) {
      S* const target = whole.data + s / Packets * whole.row_step + s % Packets * size;
      const Packet old = overwrites ? simd::pset1<Packet>(0) : simd::ploadu<Packet>(target);
      simd::pstoreu(target, simd::pmadd(simd::pset1<Packet>(alpha), sums[s], old));
    }
    return;
  }
  std::array<S, Height * Packets * size> tile;
  LATENT_UNROLL for (Index s = 0; s < Height * Packets; ++s) simd::pstoreu(&tile[s * size], sums[s]);
  for (Index i = 0; i < Height; ++i) {
    if (!is_kept(i)) continue;
    if (scaling.overwrites) std::fill_n(&c(row_in_c(i), 0), c.cols, S{0});
    add_scaled(scaling.alpha, &tile[i * Packets * size], &c(row_in_c(i), 0), c.cols);
  }
}

/// The smallest kernel that covers the tile.
template <Index Packets = tile_packets, Real S>
void add_any_tile(const Strided<S>& c, Scaling<S> scaling, const Strided<const S>& a, const Panel<S>& b,
                  const Upcoming<S>& next) {
  if constexpr (Packets > 1) {
    if (c.cols <= (Packets - 1) * packet_size<S>) return add_any_tile<Packets - 1>(c, scaling, a, b, next);
  }
  const auto kernel =
      c.rows > short_tile_rows ? add_tile<tile_rows, Packets, S> : add_tile<short_tile_rows, Packets, S>;
  kernel(c, scaling, a, b, next);
}

/// Copies a panel of a row-major B to rows of this width, padded with zeros.
template <Real S>
LATENT_KERNEL void pack_rows(const Strided<const S> b, Index width, S* panel) {
  constexpr Index size = packet_size<S>;
  for (Index p = 0; p < b.rows; ++p, panel += width) {
    Index j = 0;
    for (; j + size <= b.cols; j += size) lanes<size>(&b(p, j)).store(panel + j);
    if (j < width) Lanes<S, size>(0).store(panel + j);
    for (; j < b.cols; ++j) panel[j] = b(p, j);
  }
}

/// The same for any other B, whose last column is repeated as the padding. Squares are transposed in registers.
template <Real S>
LATENT_KERNEL void pack_columns(const Strided<const S> b, Index width, S* panel) {
  using Packet = typename simd::packet_traits<S>::type;
  constexpr Index size = packet_size<S>;
  const auto entry = [&](Index p, Index j) { return &b(p, std::min(j, b.cols - 1)); };
  const Index whole = b.row_step == 1 ? b.rows / size * size : 0;
  for (Index j = 0; j < width; j += size) {
    for (Index p = 0; p < whole; p += size) {
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"  // a packet's leave to alias, which nothing here needs
#endif
      simd::PacketBlock<Packet, size> square;
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
      LATENT_UNROLL for (Index i = 0; i < size; ++i) square.packet[i] = simd::ploadu<Packet>(entry(p, j + i));
      simd::ptranspose(square);
      LATENT_UNROLL for (Index i = 0; i < size; ++i) simd::pstoreu(panel + (p + i) * width + j, square.packet[i]);
    }
  }
  for (Index p = whole; p < b.rows; ++p) {
    for (Index j = 0; j < width; ++j) panel[p * width + j] = *entry(p, j);
  }
}

}  // namespace latent::detail

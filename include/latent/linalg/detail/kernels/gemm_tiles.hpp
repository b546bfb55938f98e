#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <latent/core/detail/strided.hpp>
#include <latent/core/types.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <utility>

/// The innermost steps of a dense product: a tile of it in registers, and the packing of B for that.
namespace latent::detail {

/// A tile's sums take three quarters of the registers: six rows of this many.
template <class Isa>
inline constexpr Index tile_registers = Isa::registers / 8;
inline constexpr Index tile_rows = 6;
inline constexpr Index short_tile_rows = 4;

/// Memory that a later tile needs. Step p of this one asks for the line at first + p step, plus 0 to 7 turns.
template <Real S>
struct Upcoming {
  Upcoming(const S* from, Index first, Index each_step, Index turn = 0) : base(from), step(each_step) {
    for (Index i = 0; i < 8; ++i) turns[i] = first + i * turn;
  }

  const S* base;
  Index step;
  std::array<Index, 8> turns;
};

/// Rows of B, each contiguous and of whole registers. A tile may leave a packed copy of them for the tiles below it.
template <Real S>
struct Panel {
  const S* data = nullptr;
  Index step = 0;
  S* copy = nullptr;
};

/// One tile of C += alpha A B.
template <Real S>
struct ProductTile {
  Strided<S> c;
  Scaling<S> scaling;
  Strided<const S> a;
  Panel<S> b;
  Upcoming<S> next;
};

/// Adds the sums of a kernel of this height and width to a smaller tile. Their upper half is the tile's first rows, and
/// their lower half its last.
template <class Isa, Real S>
void add_ragged_tile(const ProductTile<S>& tile, const S* sums, Index height, Index width) {
  Isa::run([&tile, sums, height, width]<class>() {
    const Strided<S> c = tile.c;
    const auto [alpha, overwrites] = tile.scaling;
    for (Index i = 0; i < c.rows; ++i) {
      const S* const row = sums + (i < height / 2 ? i : i + height - c.rows) * width;
      overwrites ? set_scaled<Isa>(alpha, row, &c(i, 0), c.cols) : add_scaled<Isa>(alpha, row, &c(i, 0), c.cols);
    }
  });
}

template <class Isa, Index Height, Index Width, Real S>
void add_tile(const ProductTile<S>& tile) {
  Isa::run([&tile]<class>() {
    LATENT_MAY_FUSE
    constexpr Index size = register_size<Isa, S>;
    using Packet = Register<S, size>;
    // Copies, which the stores cannot alias.
    const Strided<const S> a = tile.a;
    Panel<S> b = tile.b;
    const Upcoming<S>& next = tile.next;
    const S* const upcoming = next.base;
    const Index step = next.step;
    // Two pointers reach all rows, since there are too few registers for one each. In a short tile their halves
    // overlap.
    constexpr Index half = Height / 2;
    const Index down = a.rows > 1 ? a.row_step : 0;
    const S* upper = a.data;
    const S* lower = a.data + std::max<Index>(a.rows - half, 0) * down;

    Packet sums[Height * Width];  // std::array would drop the vector attributes
    LATENT_UNROLL for (Index s = 0; s < Height * Width; ++s) sums[s] = Packet{};

    for (Index p = a.cols, ahead = 0;; ahead += step) {
      prefetch(upcoming, ahead + next.turns[p & 7]);
      Packet row[Width];
      LATENT_UNROLL for (Index j = 0; j < Width; ++j) load_register(row[j], b.data + j * size);
      // First, or clang would move the sums past the branch, and run out of registers.
      if (Width == tile_registers<Isa> && b.copy != nullptr) {
        LATENT_UNROLL for (Index j = 0; j < Width; ++j, b.copy += size) store_register(row[j], b.copy);
      }
      LATENT_UNROLL for (Index s = 0; s < Height * Width; ++s) {
        Packet entry;
        Whole<sizeof entry>::broadcast(entry, (s / Width < half ? upper : lower)[s / Width % half * down]);
        sums[s] += entry * row[s % Width];
      }
      if (--p == 0) break;
      upper += a.col_step;
      lower += a.col_step;
      b.data += b.step;
    }
    if (tile.c.rows == Height && tile.c.cols == Width * size) {
      const Strided<S> c = tile.c;
      Packet alpha;
      Whole<sizeof alpha>::broadcast(alpha, tile.scaling.alpha);
      // What is overwritten is read as zeros, from elsewhere.
      static constexpr std::array<S, Width * size> zeros{};
      const S* const old = tile.scaling.overwrites ? zeros.data() : c.data;
      const Index old_step = tile.scaling.overwrites ? 0 : c.row_step;
      LATENT_UNROLL for (Index s = 0; s < Height * Width; ++s) {
        Packet updated;
        load_register(updated, old + s / Width * old_step + s % Width * size);
        updated += alpha * sums[s];
        store_register(updated, c.data + s / Width * c.row_step + s % Width * size);
      }
      return;
    }
    alignas(64) std::array<S, Height * Width * size> all;
    LATENT_UNROLL for (Index s = 0; s < Height * Width; ++s) store_register(sums[s], &all[s * size]);
    add_ragged_tile<Isa>(tile, all.data(), Height, Width * size);
  });
}

/// Copies a panel of a row-major B to rows of this width, padded with zeros.
template <class Isa, Real S>
void pack_rows(const Strided<const S>& b, Index width, S* panel) {
  Isa::run([b, width, panel]<class>() {
    constexpr Index size = register_size<Isa, S>;
    for (Index p = 0; p < b.rows; ++p) {
      S* const row = panel + p * width;
      Lanes<Isa, S, size>(0).store(row + width - size);
      set_row<Isa>(row, b.cols, [](const auto& entry) LATENT_INLINE { return entry; }, &b(p, 0));
    }
  });
}

/// The same for any other B, whose last column is repeated as the padding. Squares are transposed in registers.
template <class Isa, Real S>
void pack_columns(const Strided<const S>& b, Index width, S* panel) {
  Isa::run([b, width, panel]<class>() {
    constexpr Index size = std::min<Index>(register_size<Isa, S>, 8);
    const Index whole = b.row_step == 1 ? b.rows / size * size : 0;
    for (Index j = 0; j < width; j += size) {
      std::array<const S*, size> columns;
      for (Index i = 0; i < size; ++i) columns[i] = &b(0, std::min(j + i, b.cols - 1));
      for (Index p = 0; p < whole; p += size) {
        Register<S, size> square[size];
        LATENT_UNROLL for (Index i = 0; i < size; ++i) load_register(square[i], columns[i] + p);
        transpose(square);
        LATENT_UNROLL for (Index i = 0; i < size; ++i) store_register(square[i], panel + (p + i) * width + j);
      }
      for (Index p = whole; p < b.rows; ++p) {
        for (Index i = 0; i < size; ++i) panel[p * width + j + i] = columns[i][p * b.row_step];
      }
    }
  });
}

/// One instruction set's kernels, so that the loops around them are compiled once.
template <Real S>
struct TileKernels {
  using Add = void (*)(const ProductTile<S>&);
  using Pack = void (*)(const Strided<const S>&, Index, S*);

  Index register_size = 0;
  Index panel_width = 0;
  /// By the tile's width in registers, from 1.
  std::array<Add, 4> add_tall = {};
  std::array<Add, 4> add_short = {};
  Pack pack_rows = nullptr;
  Pack pack_columns = nullptr;

  /// The smallest kernel that covers a tile.
  [[nodiscard]] Add covering(const Strided<S>& c) const {
    return (c.rows > short_tile_rows
                ? add_tall
                : add_short)[(c.cols - 1) >> std::countr_zero(static_cast<unsigned>(register_size))];
  }
};

template <class Isa, Real S, Index... Narrower>
constexpr TileKernels<S> kernels_for(std::integer_sequence<Index, Narrower...> /*widths*/) {
  return {register_size<Isa, S>,
          tile_registers<Isa> * register_size<Isa, S>,
          {&add_tile<Isa, tile_rows, Narrower + 1, S>...},
          {&add_tile<Isa, short_tile_rows, Narrower + 1, S>...},
          &pack_rows<Isa, S>,
          &pack_columns<Isa, S>};
}

template <Real S>
const TileKernels<S>& tile_kernels() {
  return *at_widest([]<class Isa>() {
    static constexpr TileKernels<S> kernels =
        kernels_for<Isa, S>(std::make_integer_sequence<Index, tile_registers<Isa>>());
    return &kernels;
  });
}

}  // namespace latent::detail

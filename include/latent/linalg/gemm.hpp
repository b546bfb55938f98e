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

/// C += alpha A B, for a row-major C. It overlaps neither A, which is read where it lies, nor B, whose blocks are
/// packed to stay in cache unless it is thin.
template <Real S>
class Gemm {
 public:
  Gemm(const Strided<S>& c, Scaling<S> scaling, const Strided<const S>& a, const Strided<const S>& b, Part part)
      : c_(c),
        scaling_(scaling),
        a_(a),
        b_(b),
        part_(part),
        depth_(a.col_step == 1 ? 256 : 160),
        panels_(is_packed_already() ? 0 : std::min(depth_, b.rows) * whole_packets(std::min(width, b.cols))) {}

  void run() {
    for (Index p = 0; p < b_.rows; p += depth_) {
      for (Index left = 0; left < b_.cols; left += width) add_block(p, left);
    }
  }

 private:
  static constexpr Index panel_width = tile_packets * packet_size<S>;
  static constexpr Index line = 64 / sizeof(S);
  static constexpr Index width = 16 * line;

  static Index whole_packets(Index count) { return divide_up(count, packet_size<S>) * packet_size<S>; }

  [[nodiscard]] bool is_packed_already() const {
    return b_.col_step == 1 && b_.cols == whole_packets(b_.cols) && b_.row_step <= 2 * panel_width;
  }

  /// Whether the first tile can pack this panel of a block as it reads it.
  [[nodiscard]] bool is_packed_in_passing(const Strided<const S>& block, Index j) const {
    return block.col_step == 1 && part_ == Part::all && j + panel_width <= block.cols;
  }

  [[nodiscard]] static Index packed_step(const Strided<const S>& block, Index j) {
    return std::min(panel_width, whole_packets(block.cols - j));
  }

  /// For the tile at (i, j).
  [[nodiscard]] Panel<S> panel(const Strided<const S>& block, Index i, Index j) {
    if (is_packed_already()) return {&block(0, j), block.row_step};
    S* const packed = &panels_[j * block.rows];
    if (i == 0 && is_packed_in_passing(block, j)) return {&block(0, j), block.row_step, packed};
    return {packed, packed_step(block, j)};
  }

  /// The share of the product that comes from B's block at (p, left).
  void add_block(Index p, Index left) {
    const Strided<const S> block = b_.corner(p, left, depth_, width);
    for (Index j = 0; j < block.cols && !is_packed_already(); j += panel_width) {
      if (is_packed_in_passing(block, j)) continue;
      const auto pack = block.col_step == 1 ? pack_rows<S> : pack_columns<S>;
      pack(block.corner(0, j, depth_, panel_width), packed_step(block, j), &panels_[j * block.rows]);
    }
    for (Index i = 0, height = 0, tile = 0; i < a_.rows; i += height) {
      const Index rest = a_.rows - i;
      height = rest > tile_rows && rest <= 2 * short_tile_rows ? short_tile_rows : std::min(rest, tile_rows);
      const Index wanted = part_ == Part::all ? width : whole_packets(i + height) - left;
      for (Index j = 0; j < std::min(block.cols, wanted); j += panel_width) {
        add_any_tile(c_.corner(i, left + j, height, std::min(panel_width, wanted - j)),
                     Scaling<S>{scaling_.alpha, scaling_.overwrites && p == 0}, a_.corner(i, p, height, depth_),
                     panel(block, i, j), upcoming(i, p, left, tile++));
      }
    }
  }

  /// The larger operand comes from memory, in steps that the processor cannot foresee.
  [[nodiscard]] Upcoming<S> upcoming(Index i, Index p, Index left, Index tile) const {
    if (b_.cols > 4 * a_.rows && b_.col_step == 1) {
      const Index next_block = left + width < b_.cols ? left + width : std::min(depth_, b_.rows) * b_.row_step;
      return {&b_(p, 0), next_block + tile * line % width, b_.row_step};
    }
    if (a_.col_step == 1) return {&a_(i, p), tile_rows * a_.row_step, 1, a_.row_step};
    // Where the next block is small and in one piece, each tile asks for a stretch of it.
    if (a_.col_step == a_.rows && a_.rows <= width) return {&a_(0, p), depth_ * (a_.rows + i), tile_rows};
    const Index row = i + tile_rows + line;
    return {&a_(0, p), row < a_.rows ? row : row - a_.rows + depth_ * a_.col_step, a_.col_step};
  }

  Strided<S> c_;
  Scaling<S> scaling_;
  Strided<const S> a_;
  Strided<const S> b_;
  Part part_;
  Index depth_;  // a transposed A takes a cache line for each step, so there it is less
  Vector<S> panels_;
};

template <Real S>
void gemm(const Strided<S>& c, Scaling<S> scaling, const Strided<const S>& a, const Strided<const S>& b,
          Part part = Part::all) {
  if (c.rows > 0) Gemm<S>(c, scaling, a, b, part).run();
}

#ifdef EIGEN_USE_BLAS
inline constexpr bool uses_blas = true;
#else
inline constexpr bool uses_blas = false;
#endif

/// C += alpha A B on this thread, for matrices, blocks or their transposes. C is row-major; A may be of another scalar.
template <class C, DenseInput A, DenseInput B>
void add_product(C&& c, double alpha, const A& a, const B& b, [[maybe_unused]] Part part = Part::all) {
  using S = typename B::Scalar;
  if constexpr (std::same_as<typename A::Scalar, S>) {
    if constexpr (uses_blas && A::InnerStrideAtCompileTime == 1 && B::InnerStrideAtCompileTime == 1) {
      c.noalias() += static_cast<S>(alpha) * dense_view(a) * dense_view(b);
    } else {
      gemm(strided<S>(c), {static_cast<S>(alpha)}, strided<const S>(a), strided<const S>(b), part);
    }
  } else {
    using Converted =
        Eigen::Matrix<S, Eigen::Dynamic, Eigen::Dynamic, A::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor>;
    add_product(std::forward<C>(c), alpha, Converted(dense_view(a).template cast<S>()), b, part);
  }
}

/// C = A B, in the same way.
template <class C, DenseInput A, DenseInput B>
void set_product(C&& c, const A& a, const B& b) {
  using S = typename B::Scalar;
  if constexpr (std::same_as<typename A::Scalar, S> && !uses_blas) {
    if (b.rows() > 0) return gemm(strided<S>(c), {.overwrites = true}, strided<const S>(a), strided<const S>(b));
  }
  c.setZero();
  add_product(std::forward<C>(c), 1, a, b);
}

template <DenseInput A, DenseInput B>
Matrix<typename B::Scalar> multiply(const A& a, const B& b) {
  Matrix<typename B::Scalar> c(a.rows(), b.cols());
  set_product(c, a, b);
  return c;
}

}  // namespace latent::detail

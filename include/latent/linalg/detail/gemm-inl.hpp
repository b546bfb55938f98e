#pragma once

#include <algorithm>
#include <latent/core/detail/linkage.hpp>
#include <latent/linalg/detail/aligned_matrix.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/gemm_tiles.hpp>

namespace latent::detail {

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
        kernels_(tile_kernels<S>()),
        panel_width_(kernels_.panel_width),
        depth_(a.col_step == 1 ? 256 : 160),
        panels_(is_packed_already() ? 0 : std::min(depth_, b.rows), whole_registers(std::min(width, b.cols))) {}

  void run() {
    for (Index p = 0; p < b_.rows; p += depth_) {
      for (Index left = 0; left < b_.cols; left += width) add_block(p, left);
    }
  }

 private:
  static constexpr Index line = 64 / sizeof(S);
  static constexpr Index width = 16 * line;

  [[nodiscard]] Index whole_registers(Index count) const {
    return (count + kernels_.register_size - 1) & -kernels_.register_size;
  }

  [[nodiscard]] bool is_packed_already() const {
    return b_.col_step == 1 && b_.cols == whole_registers(b_.cols) && b_.row_step <= 2 * panel_width_;
  }

  /// Whether the first tile can pack this panel of a block as it reads it.
  [[nodiscard]] bool is_packed_in_passing(const Strided<const S>& block, Index j) const {
    return block.col_step == 1 && part_ == Part::all && j + panel_width_ <= block.cols;
  }

  [[nodiscard]] Index packed_step(const Strided<const S>& block, Index j) const {
    return std::min(panel_width_, whole_registers(block.cols - j));
  }

  /// For the tile at (i, j).
  [[nodiscard]] Panel<S> panel(const Strided<const S>& block, Index i, Index j) {
    if (is_packed_already()) return {&block(0, j), block.row_step};
    S* const packed = panels_.data() + j * block.rows;
    if (i == 0 && is_packed_in_passing(block, j)) return {&block(0, j), block.row_step, packed};
    return {packed, packed_step(block, j)};
  }

  /// The share of the product that comes from B's block at (p, left).
  void add_block(Index p, Index left) {
    const Strided<const S> block = b_.corner(p, left, depth_, width);
    for (Index j = 0; j < block.cols && !is_packed_already(); j += panel_width_) {
      if (is_packed_in_passing(block, j)) continue;
      const auto pack = block.col_step == 1 ? kernels_.pack_rows : kernels_.pack_columns;
      pack(block.corner(0, j, depth_, panel_width_), packed_step(block, j), panels_.data() + j * block.rows);
    }
    for (Index i = 0, height = 0, tile = 0; i < a_.rows; i += height) {
      const Index rest = a_.rows - i;
      height = rest > tile_rows && rest <= 2 * short_tile_rows ? short_tile_rows : std::min(rest, tile_rows);
      const Index wanted = part_ == Part::all ? width : whole_registers(i + height) - left;
      for (Index j = 0; j < std::min(block.cols, wanted); j += panel_width_) {
        const Strided<S> target = c_.corner(i, left + j, height, std::min(panel_width_, wanted - j));
        // A target that is to be overwritten is seldom in the cache.
        for (Index r = 0; r < height && scaling_.overwrites && p == 0; ++r) {
          for (Index c = 0; c < target.cols + line; c += line) prefetch(&target(r, 0), c);
        }
        kernels_.covering(target)({target,
                                   {scaling_.alpha, scaling_.overwrites && p == 0},
                                   a_.corner(i, p, height, depth_),
                                   panel(block, i, j),
                                   upcoming(i, p, left, tile++)});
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
  const TileKernels<S>& kernels_;
  Index panel_width_;
  Index depth_;  // a transposed A takes a cache line for each step, so there it is less
  AlignedMatrix<S> panels_;
};

template <Real S>
void gemm(const Strided<S>& c, Scaling<S> scaling, const Strided<const S>& a, const Strided<const S>& b, Part part) {
  if (c.rows > 0) Gemm<S>(c, scaling, a, b, part).run();
}
LATENT_INSTANTIATE(gemm);

}  // namespace latent::detail

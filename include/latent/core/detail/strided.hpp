#pragma once

#include <algorithm>
#include <cstdint>
#include <latent/core/types.hpp>

/// Dense matrices as kernels take them: pointers and sizes.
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
    return {data + i * row_step + j * col_step, std::min(height, rows - i), std::min(width, cols - j), row_step,
            col_step};
  }
};

template <class S, class M>
Strided<S> strided(M& x) {
  return {x.data(), x.rows(), x.cols(), x.rowStride(), x.colStride()};
}

/// A factor for a product, and whether the product is added to its target or takes its place.
template <Real S>
struct Scaling {
  S alpha = 1;
  bool overwrites = false;
};

/// Which entries of a product are wanted. With `lower`, those above the diagonal are left in no useful state.
enum class Part : std::uint8_t { all, lower };

}  // namespace latent::detail

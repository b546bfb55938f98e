#pragma once

#include <cmath>
#include <latent/linalg/detail/aligned_matrix.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <limits>
#include <vector>

namespace latent::detail {

/// The Cholesky factor L of the Gram matrix of some vectors, which are chosen one at a time from many.
///
/// Gram-Schmidt turns the k-th into a unit direction q_k, known only by its dot products with all the vectors. Those
/// with the chosen ones make up L. A vector's `overlaps` are its row of the whole Gram matrix, padded to `width`.
template <Real W>
class GrowingCholesky {
 public:
  /// As many dot products as `sweep` works out at a time.
  template <class Isa>
  using Products = Lanes<Isa, W, std::min(lane_count, 2 * register_size<Isa, W>)>;

  GrowingCholesky(Index capacity, Index width)
      : support(capacity), directions_(capacity, width), inverse_pivots_(capacity) {}

  /// A vector's squared distance from the span, or 0 if rounding explains it.
  [[nodiscard]] W outside(Index j, const W* overlaps) const {
    W remainder = overlaps[j];
    for (Index i = 0; i < size; ++i) remainder -= directions_(i, j) * directions_(i, j);
    return remainder > 128 * std::numeric_limits<W>::epsilon() * overlaps[j] ? remainder : 0;
  }

  /// Appends a vector, given its overlaps, and returns 1 / (its distance from the others' span). If it lies in that
  /// span, it is left out and the result is 0. `sweep` must follow before another is appended.
  W append(Index j, const W* overlaps) {
    const W remainder = outside(j, overlaps);
    if (remainder == 0) return 0;
    support[size] = j;
    return inverse_pivots_[size++] = 1 / std::sqrt(remainder);
  }

  /// Works out the newest direction's dot products, and calls visit(first vector, products) on a few at a time.
  template <class Isa, class Visit>
  LATENT_INLINE void sweep(const W* overlaps, const Visit& visit) {
    const Index k = size - 1;
    const Index width = directions_.cols();
    W* const rows = directions_.data();
    const W* const of_newest = rows + support[k];
    const W scale = inverse_pivots_[k];
    using Values = Products<Isa>;
    for (Index j = 0; j < width; j += Values::count) {
      Values products = Values::load(overlaps + j);
      for (Index at = 0; at < k * width; at += width) products -= of_newest[at] * Values::load(rows + at + j);
      products *= scale;
      products.store(rows + k * width + j);
      visit(j, products);
    }
  }

  [[nodiscard]] const W* direction(Index k) const { return &directions_(k, 0); }

  /// z <- L^-1 z.
  void solve_lower(W* z) const {
    for (Index k = 0; k < size; ++k) {
      for (Index i = 0; i < k; ++i) z[k] -= directions_(i, support[k]) * z[i];
      z[k] *= inverse_pivots_[k];
    }
  }

  /// z <- L'^-1 z: from coordinates along the directions to coefficients of the vectors.
  void solve_upper(W* z) const {
    for (Index i = size - 1; i >= 0; --i) {
      W rest = z[i];
      for (Index k = size - 1; k > i; --k) rest -= directions_(i, support[k]) * z[k];
      z[i] = rest * inverse_pivots_[i];
    }
  }

  /// Only the first `size` count.
  Index size = 0;
  std::vector<Index> support;

 private:
  AlignedMatrix<W> directions_;
  std::vector<W> inverse_pivots_;
};

}  // namespace latent::detail

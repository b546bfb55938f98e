#pragma once

#include <algorithm>
#include <array>
#include <latent/core/detail/hints.hpp>
#include <latent/core/types.hpp>
#include <utility>

namespace latent::detail {

/// The temporaries of one block of a pass, kept for the next block. Were they freed, the allocator would hand their
/// pages back to the system and fault them in again, which can triple the time of a pass.
///
/// While a `Use` lives, `scratch_matrix` and `recycle` on its thread go through these spares. Otherwise they allocate
/// and free.
class SpareMatrices {
 public:
  class Use {
   public:
    explicit Use(SpareMatrices& spares) : outer_(std::exchange(in_use(), &spares)) {}
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() { in_use() = outer_; }

   private:
    SpareMatrices* outer_;
  };

  /// A spare of this many entries, or an empty matrix.
  template <Real S>
  static Matrix<S> take(Index size) {
    Matrix<S>* const found = in_use() != nullptr ? in_use()->shelf(S{}).find(size) : nullptr;
    return found != nullptr ? std::move(*found) : Matrix<S>();
  }

  /// Swaps it with an empty place, or else with each of the others in turn.
  template <Real S>
  LATENT_APART static void keep(Matrix<S>& x) noexcept {
    if (in_use() == nullptr || x.size() == 0) return;
    Shelf<S>& spares = in_use()->shelf(S{});
    Matrix<S>* const empty = spares.find(0);
    x.swap(empty != nullptr ? *empty : spares.matrices[spares.evicted++ % places]);
  }

 private:
  /// Twice what the largest block needs, since a pass ends with a shorter one.
  static constexpr std::size_t places = 16;

  template <Real S>
  struct Shelf {
    std::array<Matrix<S>, places> matrices;
    std::size_t evicted = 0;

    Matrix<S>* find(Index size) {
      for (Matrix<S>& spare : matrices) {
        if (spare.size() == size) return &spare;
      }
      return nullptr;
    }
  };

  static SpareMatrices*& in_use() {
    static thread_local SpareMatrices* spares = nullptr;
    return spares;
  }

  Shelf<float>& shelf(float /*scalar*/) { return floats_; }
  Shelf<double>& shelf(double /*scalar*/) { return doubles_; }

  Shelf<float> floats_;
  Shelf<double> doubles_;
};

/// Not initialised.
template <Real S = double>
LATENT_APART Matrix<S> scratch_matrix(Index rows, Index cols) {
  Matrix<S> x = SpareMatrices::take<S>(rows * cols);
  x.resize(rows, cols);
  return x;
}

inline Matrix<double> scratch_copy(const Matrix<double>& x) {
  Matrix<double> copy = scratch_matrix(x.rows(), x.cols());
  std::copy_n(x.data(), x.size(), copy.data());
  return copy;
}

/// Offers the memory of matrices that are no longer needed. Their entries are lost.
template <Real... S>
void recycle(Matrix<S>&... x) noexcept {
  (SpareMatrices::keep(x), ...);
}

}  // namespace latent::detail

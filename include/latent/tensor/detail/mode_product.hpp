#pragma once

#include <algorithm>
#include <latent/core/tensor.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/detail/gemm.hpp>

namespace latent::detail {

/// A mode's unfolding, left where it lies: side by side, a run of matrices with a row for each index of the mode.
class Unfolding {
 public:
  template <Real S>
  Unfolding(const TensorView<S>& t, Index mode)
      : rows_(t.shape()[mode]),
        stride_(t.stride(mode)),
        cols_(t.size() / rows_),
        run_(stride_ == 1 ? cols_ : stride_) {}

  [[nodiscard]] Index cols() const { return cols_; }

  /// Calls visit(first, count) on pieces of `columns` that each lie in one matrix.
  template <std::invocable<Index, Index> Visit>
  void for_pieces(Range columns, const Visit& visit) const {
    for (Index first = columns.begin, count = 0; first < columns.end; first += count) {
      count = std::min({columns.end - first, run_ - first % run_, piece});
      visit(first, count);
    }
  }

  /// Those columns in this tensor's memory, or in that of one which has another number of `rows` in the mode.
  template <class S>
  Strided<S> columns(S* data, Index rows, Index first, Index count) const {
    if (stride_ == 1) return {data + first * rows, rows, count, 1, rows};
    return {data + first / stride_ * rows * stride_ + first % stride_, rows, count, stride_, 1};
  }

  static constexpr Index piece = 2048;

 private:
  Index rows_;
  Index stride_;
  Index cols_;
  Index run_;
};

/// For T with the last index fastest.
template <Real S>
Tensor<S> mode_product(const Workers& workers, const TensorView<S>& t, const Matrix<S>& m, Index mode) {
  Shape shape = t.shape();
  shape[mode] = m.rows();
  Tensor<S> result(shape, Matrix<S>(dense_size(shape), 1));
  const Unfolding unfolding(t, mode);
  workers.for_blocks(unfolding.cols(), Unfolding::piece, [&](Range block) {
    unfolding.for_pieces(block, [&](Index first, Index count) {
      const Strided<const S> from = unfolding.columns(t.data(), m.cols(), first, count);
      const Strided<S> to = unfolding.columns(result.data(), m.rows(), first, count);
      if (t.stride(mode) == 1) {
        gemm(to.transposed(), {.overwrites = true}, from.transposed(), strided<const S>(m).transposed());
      } else {
        gemm(to, {.overwrites = true}, strided<const S>(m), from);
      }
    });
  });
  return result;
}

/// X_(mode) Y_(mode)', for tensors of one layout that differ at most in that mode's size. Pieces are added in double.
template <Real S>
Matrix<double> unfolding_product(const Workers& workers, const TensorView<S>& x, const TensorView<S>& y, Index mode,
                                 Part part = Part::all) {
  const Unfolding unfolding(x, mode);
  const Index rows = x.shape()[mode];
  const Index cols = y.shape()[mode];
  // Each block keeps a sum of its own, so it must be much larger than one.
  return workers.sum_blocks(unfolding.cols(), std::max(Unfolding::piece, 32 * cols), [&](Range block) {
    Matrix<S> sum = Matrix<S>::Zero(rows, cols);
    unfolding.for_pieces(block, [&](Index first, Index count) {
      gemm(strided<S>(sum), {}, unfolding.columns(x.data(), rows, first, count),
           unfolding.columns(y.data(), cols, first, count).transposed(), part);
    });
    return Matrix<double>(sum.template cast<double>());
  });
}

}  // namespace latent::detail

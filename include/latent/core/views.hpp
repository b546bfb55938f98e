#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/types.hpp>
#include <numeric>

namespace latent {

/// Dense rows in someone else's memory, stored in either order.
template <Real S, int Order = Eigen::RowMajor>
using DenseView =
    Eigen::Map<const Eigen::Matrix<S, Eigen::Dynamic, Eigen::Dynamic, Order>, Eigen::Unaligned, Eigen::OuterStride<>>;

/// Some stored entries of one sparse row, by ascending column.
template <Real S, std::integral I>
struct Entries {
  const I* columns = nullptr;
  const S* values = nullptr;
  Index size = 0;

  [[nodiscard]] double sum() const { return std::accumulate(values, values + size, 0.0); }

  [[nodiscard]] Entries from(Index first) const { return {columns + first, values + first, size - first}; }

  /// Those whose column is in `range`.
  [[nodiscard]] Entries within(Range range) const {
    const Index first = count_below(range.begin);
    return {columns + first, values + first, count_below(range.end) - first};
  }

 private:
  // Bisects without a branch on the data, which would be mispredicted in every row.
  [[nodiscard]] Index count_below(Index column) const {
    if (size == 0 || column <= columns[0]) return 0;
    if (column > columns[size - 1]) return size;
    Index last_below = 0;
    for (Index span = size; span > 1; span -= span / 2) {
      last_below += static_cast<Index>(columns[last_below + span / 2] < column) * (span / 2);
    }
    return last_below + 1;
  }
};

/// Compressed sparse rows in someone else's memory. Row i is stored at [starts[i], starts[i + 1]).
template <Real S, std::integral I = int>
class SparseView {
 public:
  using Scalar = S;

  SparseView(Index rows, Index cols, const I* starts, const I* columns, const S* values)
      : rows_(rows), cols_(cols), starts_(starts), columns_(columns), values_(values) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }

  [[nodiscard]] Entries<S, I> row(Index i) const { return stored({i, i + 1}); }

  /// The entries of several rows, one row after another.
  [[nodiscard]] Entries<S, I> stored(Range rows) const {
    const Index first = starts_[rows.begin];
    return {columns_ + first, values_ + first, static_cast<Index>(starts_[rows.end] - first)};
  }

  /// Named as in Eigen, so that dense and sparse views are sliced alike.
  [[nodiscard]] SparseView middleRows(Index first, Index count) const {  // NOLINT(readability-identifier-naming)
    return {count, cols_, starts_ + first, columns_, values_};
  }

 private:
  Index rows_;
  Index cols_;
  const I* starts_;
  const I* columns_;
  const S* values_;
};

template <class T>
concept SparseRows = requires(const T& view) { view.stored(Range{}); };

/// What algorithms work on: a `SparseView`, or anything dense.
template <class T>
concept Rows = SparseRows<T> || DenseInput<T>;

namespace detail {

template <class M>
auto dense_view(const M& x) {
  static_assert(M::InnerStrideAtCompileTime == 1, "a view needs contiguous rows or columns; evaluate this one first");
  using View = DenseView<typename M::Scalar, M::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor>;
  return View(x.data(), x.rows(), x.cols(), Eigen::OuterStride<>(x.outerStride()));
}

/// Some rows of a dense matrix. Unlike a block, this has the same type whatever holds the matrix.
template <class M>
auto rows_view(const M& x, Range rows) {
  return decltype(dense_view(x))(x.data() + rows.begin * x.rowStride(), rows.size(), x.cols(),
                                 Eigen::OuterStride<>(x.outerStride()));
}

template <Real S>
DenseView<S> left_columns(const Matrix<S>& x, Index count) {
  return {x.data(), x.rows(), count, Eigen::OuterStride<>(x.cols())};
}

template <class M>
auto transposed_view(const M& x) {
  static_assert(M::InnerStrideAtCompileTime == 1);
  using View = DenseView<typename M::Scalar, M::IsRowMajor ? Eigen::ColMajor : Eigen::RowMajor>;
  return View(x.data(), x.cols(), x.rows(), Eigen::OuterStride<>(x.outerStride()));
}

template <class M>
auto sparse_view(const M& x) {
  return SparseView(x.rows(), x.cols(), x.outerIndexPtr(), x.innerIndexPtr(), x.valuePtr());
}

/// The rows as a matrix of their own.
template <Real S, SparseRows View>
SparseMatrix<S> sparse_copy(const View& x) {
  SparseMatrix<S> copy(x.rows(), x.cols());
  copy.reserve(x.stored({0, x.rows()}).size);
  for (Index i = 0; i < x.rows(); ++i) {
    copy.startVec(i);
    const auto [columns, values, size] = x.row(i);
    for (Index e = 0; e < size; ++e) copy.insertBack(i, columns[e]) = static_cast<S>(values[e]);
  }
  copy.finalize();
  return copy;
}

/// A view that is cheap to copy, and does not refer to `x` itself, which may be a temporary block.
template <Rows View>
auto view_of(const View& x) {
  if constexpr (SparseRows<View>) {
    return x;
  } else {
    return dense_view(x);
  }
}

}  // namespace detail
}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <latent/core/team.hpp>
#include <latent/core/views.hpp>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

namespace latent {

/// The most rows and entries in one chunk of a pass. They are fixed so that sums round alike whatever holds the data.
inline constexpr Index rows_per_chunk = Index{1} << 15;
inline constexpr Index entries_per_chunk = Index{1} << 23;

/// The chunk that starts at row `first` of `rows`, given the number of entries in any range of them.
template <std::invocable<Range> CountEntries>
Range chunk_at(Index first, Index rows, const CountEntries& entries_in) {
  Index count = std::min(rows_per_chunk, rows - first);
  while (count > 1 && entries_in(Range{first, first + count}) > entries_per_chunk) count /= 2;
  return {first, first + count};
}

/// Data that is read in passes.
///
/// `for_each_chunk(visit)` calls visit(chunk, first_row) on consecutive chunks of the `rows()` rows that this process
/// holds. The algorithm adds up what it needs, then has `team_of(source)` add the sums of those who hold other rows.
template <class T>
concept RowSource = Real<typename T::Scalar> && Rows<typename T::Chunk> &&
                    requires(const T& source, void (*visit)(const typename T::Chunk&, Index)) {
                      { source.rows() } -> std::same_as<Index>;
                      { source.cols() } -> std::same_as<Index>;
                      source.for_each_chunk(visit);
                    };

template <class T>
concept SparseRowSource = RowSource<T> && SparseRows<typename T::Chunk>;

template <class T>
concept DenseRowSource = RowSource<T> && !SparseRows<typename T::Chunk>;

/// A matrix in memory as a row source. `rows_of` makes one.
template <Rows View>
class MemoryRows {
 public:
  using Scalar = typename View::Scalar;
  using Chunk = View;

  /// `owner` keeps the viewed memory alive, if the caller does not.
  explicit MemoryRows(const View& view, std::shared_ptr<const void> owner = {})
      : view_(view), owner_(std::move(owner)) {}

  [[nodiscard]] Index rows() const { return view_.rows(); }
  [[nodiscard]] Index cols() const { return view_.cols(); }
  [[nodiscard]] const View& view() const { return view_; }

  template <std::invocable<const Chunk&, Index> Visit>
  void for_each_chunk(const Visit& visit) const {
    for (Range chunk; chunk.end < rows();) {
      chunk = chunk_at(chunk.end, rows(), [&](Range some) { return entries_in(some); });
      if constexpr (SparseRows<View>) {
        visit(detail::rows_in(view_, chunk), chunk.begin);
      } else {
        visit(detail::rows_view(view_, chunk), chunk.begin);
      }
    }
  }

 private:
  [[nodiscard]] Index entries_in(Range some) const {
    if constexpr (SparseRows<View>) {
      return view_.stored(some).size;
    } else {
      return some.size() * cols();
    }
  }

  View view_;
  std::shared_ptr<const void> owner_;
};

/// `x` as a row source. Float or double data is viewed in place, in either order; an expression is evaluated once.
template <DenseInput M>
auto rows_of(const M& x) {
  if constexpr (Real<typename M::Scalar> && (M::Flags & Eigen::DirectAccessBit) != 0 &&
                M::InnerStrideAtCompileTime == 1) {
    return MemoryRows(detail::dense_view(x.derived()));
  } else {
    const auto copy = std::make_shared<const Matrix<ScalarOf<M>>>(x.matrix().template cast<ScalarOf<M>>());
    return MemoryRows(detail::dense_view(*copy), copy);
  }
}

namespace detail {

/// A copy of CSR rows that have room between them. Eigen's own would add much to the time that every sparse call takes
/// to compile.
template <class M>
auto without_gaps(const M& x) {
  using I = typename M::StorageIndex;
  struct Arrays {
    std::vector<I> starts;
    std::vector<I> columns;
    std::vector<typename M::Scalar> values;
  };
  const Index size = std::accumulate(x.innerNonZeroPtr(), x.innerNonZeroPtr() + x.rows(), Index{0});
  const auto copy = std::make_shared<Arrays>(
      Arrays{std::vector<I>(x.rows() + 1), std::vector<I>(size), std::vector<typename M::Scalar>(size)});
  for (Index i = 0; i < x.rows(); ++i) {
    const I count = x.innerNonZeroPtr()[i];
    std::copy_n(x.innerIndexPtr() + x.outerIndexPtr()[i], count, copy->columns.data() + copy->starts[i]);
    std::copy_n(x.valuePtr() + x.outerIndexPtr()[i], count, copy->values.data() + copy->starts[i]);
    copy->starts[i + 1] = copy->starts[i] + count;
  }
  return MemoryRows(SparseView(x.rows(), x.cols(), copy->starts.data(), copy->columns.data(), copy->values.data()),
                    copy);
}

}  // namespace detail

/// `x` as a row source. Compressed CSR of either index width is viewed in place; all else is converted once.
template <SparseInput M>
auto rows_of(const M& x) {
  if constexpr (Real<typename M::Scalar> && M::IsRowMajor && !M::IsVectorAtCompileTime &&
                requires { x.isCompressed(); }) {
    return x.isCompressed() ? MemoryRows(detail::sparse_view(x)) : detail::without_gaps(x);
  } else {
    using Csr = Eigen::SparseMatrix<ScalarOf<M>, Eigen::RowMajor, typename M::StorageIndex>;
    const auto copy = std::make_shared<Csr>(x.template cast<ScalarOf<M>>());
    copy->makeCompressed();
    return MemoryRows(detail::sparse_view(*copy), copy);
  }
}

namespace detail {

/// A matrix or a source, as a source that can be stored. `x` must outlive it.
template <class Data>
auto source_of(const Data& x) {
  if constexpr (RowSource<Data>) {
    return std::shared_ptr<const Data>(&x, [](const Data*) {});
  } else {
    return std::make_shared<const decltype(rows_of(x))>(rows_of(x));
  }
}

template <class Data>
using ChunkOf = typename decltype(source_of(std::declval<const Data&>()))::element_type::Chunk;

}  // namespace detail

/// What a method for dense rows accepts.
template <class T>
concept DenseData = DenseInput<T> || DenseRowSource<T>;

/// What a method that holds all rows in memory accepts.
template <class T>
concept LocalDenseData = DenseData<T> && !Shared<T>;

/// What a method for sparse data accepts.
template <class T>
concept SparseData = MatrixInput<T> || SparseRowSource<T>;

/// `x` as a sparse row source: itself if it is one, and a sparse copy if it is dense.
template <SparseData Data>
decltype(auto) sparse_rows_of(const Data& x) {
  if constexpr (SparseRowSource<Data>) {
    return (x);
  } else if constexpr (SparseInput<Data>) {
    return rows_of(x);
  } else {
    const auto dense = rows_of(x);
    const auto copy = std::make_shared<SparseMatrix<ScalarOf<Data>>>(dense.view().sparseView());
    copy->makeCompressed();
    return MemoryRows(detail::sparse_view(*copy), copy);
  }
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

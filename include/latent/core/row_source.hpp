#pragma once

#include <algorithm>
#include <latent/core/types.hpp>
#include <latent/core/views.hpp>
#include <memory>
#include <span>
#include <utility>

namespace latent {

/// Rows in one chunk of a pass. It is fixed so that sums round alike whatever holds the data.
inline constexpr Index rows_per_chunk = Index{1} << 15;

/// Data that is read in passes.
///
/// `for_each_chunk(visit)` calls visit(chunk, first_row) on consecutive chunks of the `rows()` rows that the source
/// holds. The algorithm adds up what it needs, then calls `reduce(sums)`, which adds the sums of those who hold the
/// other rows, if any.
template <class T>
concept RowSource = Real<typename T::Scalar> && Rows<typename T::Chunk> &&
                    requires(const T& source, void (*visit)(const typename T::Chunk&, Index)) {
                      { source.rows() } -> std::same_as<Index>;
                      { source.cols() } -> std::same_as<Index>;
                      source.for_each_chunk(visit);
                      source.reduce(std::span<float>{});
                      source.reduce(std::span<double>{});
                    };

template <class T>
concept SparseRowSource = RowSource<T> && SparseRows<typename T::Chunk>;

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
    for (Index first = 0; first < rows(); first += rows_per_chunk) {
      const auto part = view_.middleRows(first, std::min(rows_per_chunk, rows() - first));
      if constexpr (SparseRows<View>) {
        visit(part, first);
      } else {
        visit(View(part.data(), part.rows(), part.cols(), Eigen::OuterStride<>(view_.outerStride())), first);
      }
    }
  }

  template <Real S>
  void reduce(std::span<S> /*sums*/) const {}

 private:
  View view_;
  std::shared_ptr<const void> owner_;
};

namespace detail {

/// Completes a pass's sums, held in a plain matrix.
template <RowSource Source, class Sums>
void reduce(const Source& source, Sums& sums) {
  source.reduce(std::span(sums.data(), static_cast<std::size_t>(sums.size())));
}

}  // namespace detail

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

/// `x` as a row source. Compressed CSR of either index width is viewed in place; all else is converted once.
template <SparseInput M>
auto rows_of(const M& x) {
  if constexpr (Real<typename M::Scalar> && M::IsRowMajor && !M::IsVectorAtCompileTime &&
                requires { x.isCompressed(); }) {
    if (x.isCompressed()) return MemoryRows(detail::sparse_view(x));
  }
  using Csr = Eigen::SparseMatrix<ScalarOf<M>, Eigen::RowMajor, typename M::StorageIndex>;
  const auto copy = std::make_shared<Csr>(x.template cast<ScalarOf<M>>());
  copy->makeCompressed();
  return MemoryRows(detail::sparse_view(*copy), copy);
}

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

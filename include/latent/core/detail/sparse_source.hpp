#pragma once

#include <functional>
#include <latent/core/errors.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/team.hpp>
#include <latent/core/types.hpp>
#include <latent/core/views.hpp>
#include <limits>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace latent::detail {

/// Sparse rows with `int` indices and values in S, which is how algorithms take them. Only what is stored in another
/// type is copied.
template <Real S>
class NarrowRows {
 public:
  template <Real From, std::integral I>
  explicit NarrowRows(const SparseView<From, I>& x) : rows_(x.rows()), cols_(x.cols()) {
    constexpr int most = std::numeric_limits<int>::max();
    const auto [columns, values, size] = x.stored({0, rows_});
    require(cols_ <= most && size <= most, "sparse rows have ", cols_, " columns and ", size,
            " entries, but must have at most ", most, " of each");
    starts_.reserve(rows_ + 1);
    for (Index i = 0; i <= rows_; ++i) starts_.push_back(static_cast<int>(x.stored({0, i}).size));
    if constexpr (std::is_same_v<I, int>) {
      columns_ = columns;
    } else {
      own_columns_.resize(size);
      for (Index e = 0; e < size; ++e) {
        if (!std::in_range<int>(columns[e]))
          reject("a sparse row stores column ", columns[e], ", but must have only 0 to ", cols_ - 1);
        own_columns_[e] = static_cast<int>(columns[e]);
      }
      columns_ = own_columns_.data();
    }
    if constexpr (std::is_same_v<From, S>) {
      values_ = values;
    } else {
      own_values_.assign(values, values + size);
      values_ = own_values_.data();
    }
  }
  NarrowRows(const NarrowRows&) = delete;
  NarrowRows& operator=(const NarrowRows&) = delete;

  [[nodiscard]] SparseView<S> view() const { return {rows_, cols_, starts_.data(), columns_, values_}; }

 private:
  Index rows_;
  Index cols_;
  std::vector<int> starts_;
  const int* columns_ = nullptr;
  const S* values_ = nullptr;
  std::vector<int> own_columns_;
  std::vector<S> own_values_;
};

/// work(view) on all rows of any matrix, as a `SparseView`.
template <MatrixInput M, class Work>
auto with_sparse_view(const M& x, const Work& work) {
  const auto source = sparse_rows_of(x);
  return work(NarrowRows<ScalarOf<M>>(source.view()).view());
}

/// Any matrix or sparse row source, with its type hidden so that an algorithm compiles once for each scalar. Wider
/// indices and other scalars are converted a chunk at a time. The data must outlive it.
template <Real S>
class SparseSource {
 public:
  using Scalar = S;
  using Chunk = SparseView<S>;
  using Visit = std::function<void(const Chunk&, Index first_row)>;

  template <SparseData Data>
  explicit SparseSource(const Data& x) : data_(&x), shape_(&shape_of<Data>), team_(&team_of(x)) {
    if constexpr (SparseRowSource<Data>) {
      for_each_chunk_ = [&x](const Visit& visit) { read(x, visit); };
    } else {
      for_each_chunk_ = [source = sparse_rows_of(x)](const Visit& visit) { read(source, visit); };
    }
  }

  /// This process's.
  [[nodiscard]] Index rows() const { return shape_(data_).first; }
  [[nodiscard]] Index cols() const { return shape_(data_).second; }
  [[nodiscard]] const Team& team() const { return *team_; }

  void for_each_chunk(const Visit& visit) const { for_each_chunk_(visit); }

 private:
  template <SparseData Data>
  static std::pair<Index, Index> shape_of(const void* data) {
    const Data& x = *static_cast<const Data*>(data);
    return {x.rows(), x.cols()};
  }

  template <SparseRowSource Source>
  static void read(const Source& source, const Visit& visit) {
    source.for_each_chunk([&](const typename Source::Chunk& chunk, Index first) {
      if constexpr (std::is_same_v<typename Source::Chunk, Chunk>) {
        visit(chunk, first);
      } else {
        visit(NarrowRows<S>(chunk).view(), first);
      }
    });
  }

  const void* data_;
  /// Asked only when it is needed: a bad file throws then, where the other ranks will hear of it.
  std::pair<Index, Index> (*shape_)(const void*);
  const Team* team_;
  std::function<void(const Visit&)> for_each_chunk_;
};

}  // namespace latent::detail

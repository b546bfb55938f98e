#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <cmath>
#include <latent/core/tensor.hpp>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace latent {

namespace detail {

inline std::span<const Index> index_in_row(const Matrix<Index>& indices, Index row) {
  return {row_of(indices, row), static_cast<std::size_t>(indices.cols())};
}

/// The different rows of a table of indices in lexicographic order, and which of them each row is.
struct DistinctRows {
  Matrix<Index> rows = {};
  std::vector<Index> numbers = {};
};

inline DistinctRows distinct_rows(const Matrix<Index>& indices) {
  const auto precedes = [&](Index a, Index b) {
    return std::lexicographical_compare(row_of(indices, a), row_of(indices, a + 1), row_of(indices, b),
                                        row_of(indices, b + 1));
  };
  std::vector<Index> sorted(indices.rows());
  std::iota(sorted.begin(), sorted.end(), 0);
  if (!std::is_sorted(sorted.begin(), sorted.end(), precedes)) std::sort(sorted.begin(), sorted.end(), precedes);
  DistinctRows distinct{Matrix<Index>(indices.rows(), indices.cols()), std::vector<Index>(indices.rows())};
  Index count = 0;
  for (Index e = 0; e < indices.rows(); ++e) {
    if (e == 0 || precedes(sorted[e - 1], sorted[e]))
      std::copy_n(row_of(indices, sorted[e]), indices.cols(), row_of(distinct.rows, count++));
    distinct.numbers[sorted[e]] = count - 1;
  }
  distinct.rows.conservativeResize(count, indices.cols());
  return distinct;
}

}  // namespace detail

/// A tensor of any order that is zero but for a list of entries.
template <Real S>
class SparseTensor {
 public:
  using Scalar = S;

  SparseTensor() = default;

  /// Row e of `indices` (entries x order, from 0) is the place of values[e]. Values at one place are added up.
  SparseTensor(Shape shape, const Matrix<Index>& indices, const Vector<S>& values) : shape_(std::move(shape)) {
    constexpr Index most = std::numeric_limits<int>::max() - 1;
    require(std::ranges::all_of(shape_, [](Index size) { return 0 <= size && size <= most; }), "the shape is ",
            shape_text(shape_), ", but sizes must be between 0 and ", most);
    require(indices.rows() == values.size() && indices.cols() == order(), "indices is ", indices.rows(), " x ",
            indices.cols(), ", but must be ", values.size(), " x ", order(), " (values x modes)");
    require(values.size() <= most, "there are ", values.size(), " values, but must be at most ", most);
    detail::DistinctRows distinct = detail::distinct_rows(indices);
    indices_ = std::move(distinct.rows);
    values_.setZero(indices_.rows());
    for (Index e = 0; e < values.size(); ++e) values_[distinct.numbers[e]] += values[e];
    for (Index e = 0; e < values_.size(); ++e) check_entry(detail::index_in_row(indices_, e), values_[e]);
  }

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Index order() const { return std::ssize(shape_); }
  /// Entries x order, in lexicographic order and without repeats.
  [[nodiscard]] const Matrix<Index>& indices() const { return indices_; }
  [[nodiscard]] const Vector<S>& values() const { return values_; }

 private:
  void check_entry(std::span<const Index> index, S value) const {
    if (!std::ranges::equal(index, shape_, [](Index i, Index size) { return 0 <= i && i < size; })) {
      reject("an index is (", detail::join(index, ", "), "), but the shape is ", shape_text(shape_));
    }
    if (!std::isfinite(value)) reject("T(", detail::join(index, ", "), ") is ", value, ", but entries must be finite");
  }

  Shape shape_;
  Matrix<Index> indices_;
  Vector<S> values_;
};

template <class T>
concept SparseTensorInput = std::same_as<T, SparseTensor<typename T::Scalar>>;

template <class T>
concept TensorInput = DenseTensorInput<T> || SparseTensorInput<T>;

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

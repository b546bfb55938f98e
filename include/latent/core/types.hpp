#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <concepts>
#include <latent/core/detail/build_checks.hpp>
#include <type_traits>

namespace latent {

using Index = Eigen::Index;

/// The scalars that results come in.
template <class S>
concept Real = std::same_as<S, float> || std::same_as<S, double>;

/// Row-major, since observations and components are rows.
template <class S>
using Matrix = Eigen::Matrix<S, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class S>
using Vector = Eigen::Matrix<S, Eigen::Dynamic, 1>;

template <class S>
using RowVector = Eigen::Matrix<S, 1, Eigen::Dynamic>;

/// Compressed sparse rows.
template <class S>
using SparseMatrix = Eigen::SparseMatrix<S, Eigen::RowMajor>;

/// Any dense Eigen matrix, array, map, block or expression of real numbers.
template <class T>
concept DenseInput = std::is_arithmetic_v<typename T::Scalar> && std::same_as<typename T::StorageKind, Eigen::Dense>;

/// Any sparse Eigen matrix, map, block or expression of real numbers.
template <class T>
concept SparseInput = std::is_arithmetic_v<typename T::Scalar> && std::same_as<typename T::StorageKind, Eigen::Sparse>;

template <class T>
concept MatrixInput = DenseInput<T> || SparseInput<T>;

/// Float input gives float results; all other input, integers too, gives double.
template <class T>
using ScalarOf = std::conditional_t<std::same_as<std::remove_const_t<typename T::Scalar>, float>, float, double>;

/// The indices begin, begin + 1, ..., end - 1.
struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] Index size() const { return end - begin; }
};

namespace detail {

constexpr Index divide_up(Index dividend, Index divisor) { return (dividend + divisor - 1) / divisor; }

/// Where row i of a row-major matrix or block starts.
template <class M>
auto* row_of(M& matrix, Index i) {
  static_assert(M::IsRowMajor);
  return matrix.data() + i * matrix.outerStride();
}

template <class M>
auto rows_in(M& matrix, Range range) {
  return matrix.middleRows(range.begin, range.size());
}

}  // namespace detail
}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

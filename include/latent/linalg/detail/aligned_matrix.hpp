#pragma once

#include <cstdint>
#include <latent/core/types.hpp>
#include <latent/linalg/detail/spare_matrices.hpp>

namespace latent::detail {

/// A row-major matrix that starts a cache line, for kernels that pick rows at random. In a plain build Eigen aligns to
/// 16 bytes, so that every wide load from a padded row would touch two lines.
template <Real S>
class AlignedMatrix {
 public:
  using Scalar = S;

  AlignedMatrix() = default;
  /// Not initialised.
  LATENT_APART AlignedMatrix(Index rows, Index cols)
      : storage_(scratch_matrix<S>(rows * cols > 0 ? 1 : 0, rows * cols + line / Index{sizeof(S)})),
        rows_(rows),
        cols_(cols),
        offset_((0 - reinterpret_cast<std::uintptr_t>(storage_.data())) % line / sizeof(S)) {}
  // A copy would lie elsewhere in its line.
  AlignedMatrix(AlignedMatrix&&) noexcept = default;
  AlignedMatrix& operator=(AlignedMatrix&&) noexcept = default;
  LATENT_APART ~AlignedMatrix() { recycle(storage_); }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] Index size() const { return rows_ * cols_; }
  [[nodiscard]] S* data() { return storage_.data() + offset_; }
  [[nodiscard]] const S* data() const { return storage_.data() + offset_; }
  S& operator()(Index i, Index j) { return data()[i * cols_ + j]; }
  const S& operator()(Index i, Index j) const { return data()[i * cols_ + j]; }

  [[nodiscard]] Eigen::Map<Matrix<S>> matrix() { return {data(), rows_, cols_}; }
  [[nodiscard]] Eigen::Map<const Matrix<S>> matrix() const { return {data(), rows_, cols_}; }

  // What `row_of` asks of a matrix, named as in Eigen.
  // NOLINTBEGIN(readability-identifier-naming)
  static constexpr bool IsRowMajor = true;
  [[nodiscard]] Index outerStride() const { return cols_; }
  // NOLINTEND(readability-identifier-naming)

 private:
  static constexpr Index line = 64;

  Matrix<S> storage_;
  Index rows_ = 0;
  Index cols_ = 0;
  std::uintptr_t offset_ = 0;
};

}  // namespace latent::detail

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <istream>
#include <latent/core/tensor.hpp>
#include <latent/io/detail/npy_header.hpp>
#include <latent/io/files.hpp>
#include <ostream>
#include <utility>
#include <vector>

namespace latent {

/// An array of any order, as the matrix whose columns are its last index and whose rows are the others, in C order.
/// An array of order 1 is one column.
template <Real S>
struct NpyArray {
  std::vector<Index> shape = {};
  Matrix<S> values = {};
};

/// Reads a NumPy array of any order: floats, integers or booleans, of either byte order, in C or Fortran order.
template <Real S>
NpyArray<S> read_npy_array(std::istream& stream);

/// Reads a NumPy matrix, or a vector as one column.
template <Real S>
Matrix<S> read_npy(std::istream& stream) {
  NpyArray<S> array = read_npy_array<S>(stream);
  require(array.shape.size() <= 2, "the array has ", array.shape.size(), " dimensions, but a matrix has 2");
  return std::move(array.values);
}

template <Real S>
Matrix<S> read_npy(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_npy<S>(stream); });
}

/// Reads a NumPy array of any order as a tensor.
template <Real S>
Tensor<S> read_npy_tensor(std::istream& stream) {
  NpyArray<S> array = read_npy_array<S>(stream);
  return {std::move(array.shape), std::move(array.values)};
}

template <Real S>
Tensor<S> read_npy_tensor(const std::filesystem::path& path) {
  return detail::read_file(path, [](std::istream& stream) { return read_npy_tensor<S>(stream); });
}

/// Writes a dense matrix in C order and its own scalar type. A vector type is written with one dimension.
template <DenseInput M>
void write_npy(std::ostream& stream, const M& x) {
  using T = typename M::Scalar;
  detail::write_npy_header<T>(stream,
                              M::IsVectorAtCompileTime ? std::vector{x.size()} : std::vector{x.rows(), x.cols()});
  const Eigen::Ref<const Matrix<T>, 0, Eigen::OuterStride<>> rows = x.matrix();
  for (const auto& row : rows.rowwise()) {
    stream.write(reinterpret_cast<const char*>(row.data()), row.size() * static_cast<Index>(sizeof(T)));
  }
}

template <Arithmetic T>
void write_npy(std::ostream& stream, const Tensor<T>& t) {
  detail::write_npy_header<T>(stream, t.shape());
  stream.write(reinterpret_cast<const char*>(t.data()), t.size() * static_cast<Index>(sizeof(T)));
}

/// Writes the file whole or not at all.
template <class M>
  requires DenseInput<M> || std::same_as<M, Tensor<typename M::Scalar>>
void write_npy(const std::filesystem::path& path, const M& x) {
  detail::write_file(path, [&](std::ostream& stream) { write_npy(stream, x); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/io/detail/npy-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

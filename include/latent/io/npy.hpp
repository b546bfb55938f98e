#pragma once

#include <algorithm>
#include <latent/core/tensor.hpp>
#include <latent/core/types.hpp>
#include <latent/io/files.hpp>
#include <latent/io/npy_types.hpp>
#include <sstream>
#include <vector>

namespace latent {

/// An array of any order, as the matrix whose columns are its last index and whose rows are the others, in C order.
/// An array of order 1 is one column.
template <Real S>
struct NpyArray {
  std::vector<Index> shape = {};
  Matrix<S> values = {};
};

namespace detail {

/// The place in C order of each entry of a file, in the file's own order.
class NpyPlaces {
 public:
  explicit NpyPlaces(const NpyHeader& header) {
    Index stride = 1;
    for (auto size = header.shape.rbegin(); header.fortran_order && size != header.shape.rend(); ++size) {
      axes_.insert(axes_.begin(), {*size, stride});
      stride *= *size;
    }
  }

  Index next() {
    if (axes_.empty()) return place_++;
    const Index current = place_;
    for (Axis& axis : axes_) {
      place_ += axis.stride;
      if (++axis.index < axis.size) break;
      place_ -= axis.size * axis.stride;
      axis.index = 0;
    }
    return current;
  }

 private:
  struct Axis {
    Index size;
    Index stride;
    Index index = 0;
  };
  std::vector<Axis> axes_;
  Index place_ = 0;
};

template <Real S>
NpyArray<S> read_npy_data(std::istream& stream, const NpyHeader& header) {
  const NpyType<S> type = find_npy_type<S>(header.type);
  check_npy_size(stream, header, type.bytes);

  const Index cols = header.shape.size() < 2 ? 1 : header.shape.back();
  Index rows = 1;
  for (Index axis = 0; axis < std::ssize(header.shape) - (header.shape.size() < 2 ? 0 : 1); ++axis) {
    rows *= header.shape[axis];
  }
  NpyArray<S> array{header.shape, Matrix<S>(rows, cols)};
  NpyPlaces places(header);
  constexpr Index batch = 8192;
  std::vector<char> buffer(batch * type.bytes);
  std::vector<S> decoded(batch);
  for (Index first = 0; first < array.values.size(); first += batch) {
    const Index count = std::min(batch, array.values.size() - first);
    require(static_cast<bool>(stream.read(buffer.data(), count * type.bytes)), "reading failed at entry ", first);
    type.decode(header, buffer.data(), std::span(decoded).first(count));
    for (Index i = 0; i < count; ++i) array.values.data()[places.next()] = decoded[i];
  }
  return array;
}

}  // namespace detail

/// Reads a NumPy array of any order: floats, integers or booleans, of either byte order, in C or Fortran order.
template <Real S>
NpyArray<S> read_npy_array(std::istream& stream) {
  const detail::NpyHeader header = detail::read_npy_header(stream);
  if (stream.tellg() != std::streampos(-1)) return detail::read_npy_data<S>(stream, header);
  // A pipe cannot say how much it holds until it has been read.
  std::stringstream copy;
  copy << stream.rdbuf();
  copy.clear();
  return detail::read_npy_data<S>(copy, header);
}

/// Reads a NumPy matrix, or a vector as one column.
template <Real S>
Matrix<S> read_npy(std::istream& stream) {
  NpyArray<S> array = read_npy_array<S>(stream);
  detail::require(array.shape.size() <= 2, "the array has ", array.shape.size(), " dimensions, but a matrix has 2");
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

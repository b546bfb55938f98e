#pragma once

#include <algorithm>
#include <istream>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/detail/npy_header.hpp>
#include <latent/io/detail/npy_types.hpp>
#include <latent/io/npy.hpp>
#include <span>
#include <sstream>
#include <vector>

namespace latent {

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
LATENT_INSTANTIATE_OVERLOAD(read_npy_array, NpyArray<S>(std::istream&));

}  // namespace latent

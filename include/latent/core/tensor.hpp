#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <latent/core/errors.hpp>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace latent {

/// The size of each mode of a tensor.
using Shape = std::vector<Index>;

/// Which index runs fastest in memory: the last in C and NumPy, the first in Fortran and `Eigen::Tensor`.
enum class Layout : std::uint8_t { last_fastest, first_fastest };

template <class T>
concept Arithmetic = std::is_arithmetic_v<T>;

namespace detail {

inline std::string join(std::span<const Index> numbers, std::string_view separator) {
  std::string text;
  for (const Index number : numbers) text += concat(text.empty() ? "" : separator, number);
  return text;
}

}  // namespace detail

inline std::string shape_text(const Shape& shape) { return detail::join(shape, " x "); }

namespace detail {

/// In double, since a sparse tensor's may be too large for an integer.
inline double volume(std::span<const Index> shape) {
  return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
}

inline Index dense_size(const Shape& shape) {
  if (std::any_of(shape.begin(), shape.end(), [](Index size) { return size < 0; }) || volume(shape) > 1e15) {
    reject("the shape is ", shape_text(shape), ", but must have no negative size and at most 1e15 entries");
  }
  return static_cast<Index>(volume(shape));
}

/// The index of the entry at `place`, with the last index fastest.
inline Shape index_at(const Shape& shape, Index place) {
  Shape index(shape.size());
  for (Index mode = std::ssize(shape) - 1; mode >= 0; place /= shape[mode--]) index[mode] = place % shape[mode];
  return index;
}

}  // namespace detail

/// A dense tensor of any order in someone else's memory, which must outlive it.
template <Arithmetic T>
class TensorView {
 public:
  using Scalar = T;

  TensorView() = default;
  TensorView(const T* data, Shape shape, Layout layout = Layout::last_fastest)
      : data_(data), shape_(std::move(shape)), size_(detail::dense_size(shape_)), layout_(layout) {}

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Index order() const { return std::ssize(shape_); }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Layout layout() const { return layout_; }
  [[nodiscard]] const T* data() const { return data_; }
  /// All entries, as they lie in memory.
  [[nodiscard]] auto values() const { return Vector<T>::Map(data_, size_); }

  /// The modes from the slowest in memory to the fastest.
  [[nodiscard]] std::vector<Index> stored_modes() const {
    std::vector<Index> modes(shape_.size());
    std::iota(modes.begin(), modes.end(), 0);
    if (layout_ == Layout::first_fastest) std::reverse(modes.begin(), modes.end());
    return modes;
  }

  /// How far apart in memory two entries are that differ by one in this mode's index.
  [[nodiscard]] Index stride(Index mode) const {
    const std::span<const Index> sizes = shape_;
    return static_cast<Index>(
        detail::volume(layout_ == Layout::last_fastest ? sizes.subspan(mode + 1) : sizes.first(mode)));
  }

  /// The same memory with the order of the modes reversed, and so in the other layout.
  [[nodiscard]] TensorView reversed() const {
    return {data_, Shape(shape_.rbegin(), shape_.rend()),
            layout_ == Layout::last_fastest ? Layout::first_fastest : Layout::last_fastest};
  }

 private:
  const T* data_ = nullptr;
  Shape shape_;
  Index size_ = 0;
  Layout layout_ = Layout::last_fastest;
};

/// A dense tensor of any order, with the last index fastest.
template <Arithmetic T>
class Tensor {
 public:
  using Scalar = T;

  Tensor() = default;

  /// All zeros.
  explicit Tensor(Shape shape) : shape_(std::move(shape)), values_(Matrix<T>::Zero(detail::dense_size(shape_), 1)) {}

  /// Takes over the entries of a matrix or vector, row after row.
  Tensor(Shape shape, Matrix<T> values) : shape_(std::move(shape)), values_(std::move(values)) {
    if (size() != detail::dense_size(shape_)) {
      reject("there are ", size(), " values, but the shape is ", shape_text(shape_));
    }
  }

  /// A copy, from any layout and scalar.
  template <Arithmetic Other>
  static Tensor copy_of(const TensorView<Other>& source) {
    if (source.layout() == Layout::last_fastest) return {source.shape(), source.values().template cast<T>()};
    Tensor copy(source.shape());
    Shape strides;
    for (Index mode = 0; mode < source.order(); ++mode) strides.push_back(source.stride(mode));
    Shape index(strides.size());
    for (Index place = 0, from = 0; place < source.size(); ++place) {
      copy.data()[place] = static_cast<T>(source.data()[from]);
      for (Index mode = source.order() - 1; mode >= 0; --mode) {
        from += strides[mode];
        if (++index[mode] < copy.shape_[mode]) break;
        from -= strides[mode] * std::exchange(index[mode], 0);
      }
    }
    return copy;
  }

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Index order() const { return std::ssize(shape_); }
  [[nodiscard]] Index size() const { return values_.size(); }
  [[nodiscard]] T* data() { return values_.data(); }
  [[nodiscard]] const T* data() const { return values_.data(); }
  /// All entries as one vector.
  [[nodiscard]] auto values() { return Vector<T>::Map(data(), size()); }
  [[nodiscard]] auto values() const { return Vector<T>::Map(data(), size()); }

  /// One entry. As in Eigen, only debug builds check the index.
  T& operator()(std::integral auto... index) { return data()[place(index...)]; }
  const T& operator()(std::integral auto... index) const { return data()[place(index...)]; }

  [[nodiscard]] TensorView<T> view() const {
    return size() == 0 && order() == 0 ? TensorView<T>() : TensorView<T>(data(), shape_);
  }

 private:
  [[nodiscard]] Index place(std::integral auto... index) const {
    eigen_assert(sizeof...(index) == shape_.size());
    Index place = 0;
    Index mode = 0;
    for (const Index i : {static_cast<Index>(index)...}) {
      eigen_assert(0 <= i && i < shape_[mode]);
      place = place * shape_[mode++] + i;
    }
    return place;
  }

  Shape shape_;
  Matrix<T> values_;
};

/// An `Eigen::Tensor`, `TensorMap` or `TensorFixedSize`. It is known by its members, as its header is slow to compile.
template <class T>
concept EigenTensor = Arithmetic<typename T::Scalar> && requires(const T& x) {
  T::NumIndices;
  T::Layout;
  x.dimension(0);
  x.data();
};

template <class T>
concept DenseTensorInput =
    EigenTensor<T> || std::same_as<T, Tensor<typename T::Scalar>> || std::same_as<T, TensorView<typename T::Scalar>>;

/// Any dense tensor as a view.
template <DenseTensorInput T>
TensorView<std::remove_const_t<typename T::Scalar>> tensor_view(const T& x) {
  if constexpr (EigenTensor<T>) {
    Shape shape;
    for (Index mode = 0; mode < T::NumIndices; ++mode) shape.push_back(x.dimension(mode));
    return {x.data(), shape, int{T::Layout} == int{Eigen::RowMajor} ? Layout::last_fastest : Layout::first_fastest};
  } else if constexpr (requires { x.view(); }) {
    return x.view();
  } else {
    return x;
  }
}

namespace detail {

/// A view of float or double data; of any other, a copy in double.
template <DenseTensorInput T>
auto real_tensor(const T& x) {
  if constexpr (Real<std::remove_const_t<typename T::Scalar>>) {
    return tensor_view(x);
  } else {
    return Tensor<double>::copy_of(tensor_view(x));
  }
}

}  // namespace detail
}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

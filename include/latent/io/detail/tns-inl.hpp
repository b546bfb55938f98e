#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/linkage.hpp>
#include <latent/io/detail/sparse_builder.hpp>
#include <latent/io/tns.hpp>
#include <vector>

namespace latent {

template <Real S>
SparseTensor<S> tensor_of(const Frame& frame, const std::vector<Index>& columns) {
  const Index order = std::ssize(columns) - 1;
  require(order >= 2, "line ", frame.line(0), ": an entry must have at least 2 indices and a value");
  const Matrix<double> entries = frame.numbers(columns);
  Shape shape(order);
  Matrix<Index> indices(frame.rows(), order);
  Vector<S> values(frame.rows());
  for (Index i = 0; i < frame.rows(); ++i) {
    for (Index mode = 0; mode < order; ++mode) {
      const double index = entries(i, mode);
      if (!(1 <= index && index <= detail::max_sparse_index && index == std::floor(index))) {
        reject("line ", frame.line(i), ": an index is ", excerpt(frame.text(columns[mode])[i]),
               ", but must be a whole number from 1 to ", detail::max_sparse_index);
      }
      indices(i, mode) = static_cast<Index>(index) - 1;
      shape[mode] = std::max(shape[mode], indices(i, mode) + 1);
    }
    require(detail::fits<S>(entries(i, order)), "line ", frame.line(i), ": the value must be a finite number");
    values[i] = static_cast<S>(entries(i, order));
  }
  require(std::ranges::max(shape) <= values.size() + detail::most_empty, "the shape is ", shape_text(shape),
          " with only ", values.size(), " entries, but at most ", detail::most_empty, " slices of a mode may be empty");
  return {shape, indices, values};
}
LATENT_INSTANTIATE(tensor_of);

}  // namespace latent

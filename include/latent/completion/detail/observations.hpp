#pragma once

#include <cmath>
#include <cstdint>
#include <latent/completion/detail/observed_entries.hpp>
#include <latent/core/detail/sliced_entries.hpp>
#include <latent/core/random.hpp>
#include <latent/core/tensor.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

/// Its `places` are those in the first mode's slicing, where the weights are kept.
using Slicing = SlicedEntries<double>;

/// Observed entries, sliced in every mode, and divided by a unit that brings them near 1.
class Observations {
 public:
  /// The rows of `indices` must be in lexicographic order.
  Observations(Shape tensor_shape, const Matrix<int>& indices, const Vector<double>& values, double values_unit)
      : shape(std::move(tensor_shape)), unit(values_unit) {
    for (Index mode = 0; mode < order(); ++mode)
      modes.emplace_back(indices, values, mode, shape[mode], /*keep_places=*/true);
  }

  [[nodiscard]] Index order() const { return std::ssize(shape); }
  [[nodiscard]] Index count() const { return modes[0].values.size(); }

  /// A random tenth of the entries, or the rest.
  [[nodiscard]] Observations part(bool held_out, std::int64_t seed) const {
    Random random(seed, -1);
    Matrix<int> indices(count(), order());
    Vector<double> values(count());
    Index taken = 0;
    for (Index i = 0; i < shape[0]; ++i) {
      for (Index e = modes[0].starts[i]; e < modes[0].starts[i + 1]; ++e) {
        if ((random.below(10) == 0) != held_out) continue;
        indices(taken, 0) = static_cast<int>(i);
        indices.row(taken).tail(order() - 1) = modes[0].others.row(e);
        values[taken++] = modes[0].values[e];
      }
    }
    indices.conservativeResize(taken, order());
    values.conservativeResize(taken);
    return {shape, indices, values, unit};
  }

  /// A number for each entry of the first slicing, in the order of another.
  [[nodiscard]] Vector<double> reordered(const Vector<double>& numbers, Index mode) const {
    Vector<double> result(count());
    for (Index e = 0; e < count(); ++e) result[e] = numbers[modes[mode].places[e]];
    return result;
  }

  Shape shape;
  double unit;
  std::vector<Slicing> modes;
  /// In the loss, in the first slicing's order. Empty weights are all 1.
  Vector<double> weights;
};

/// The root mean square, or 1 if that is 0.
inline double unit_of(const Vector<double>& values) {
  const double size = values.size() > 0 ? values.stableNorm() / std::sqrt(static_cast<double>(values.size())) : 0;
  return size > 0 ? size : 1;
}

/// The values are divided by `unit`, or by their root mean square if that is 0.
inline Observations observations_of(ObservedEntries entries, double unit = 0) {
  if (unit == 0) unit = unit_of(entries.values);
  entries.values /= unit;
  return {{entries.rows, entries.cols}, entries.indices, entries.values, unit};
}

}  // namespace latent::detail

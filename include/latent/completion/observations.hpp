#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/sliced_entries.hpp>
#include <latent/core/sparse_tensor.hpp>
#include <limits>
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

/// The stored entries of a sparse matrix, or those of a dense one that are not NaN. A unit of 0 is taken from them.
template <MatrixInput M>
Observations observations_of(const Workers& workers, const M& observed, double unit = 0) {
  check_not_empty("observed", observed);
  const auto source = rows_of(observed);
  const auto& x = source.view();
  Index count = 0;
  if constexpr (SparseInput<M>) {
    check_entries(workers, "observed", x, Sign::any);
    count = x.stored({0, x.rows()}).size;
  } else {
    count = x.size() - x.array().isNaN().count();
  }
  check_between("the number of observed entries", count, 0, std::numeric_limits<int>::max(), "the limit");
  Matrix<int> indices(count, 2);
  Vector<double> values(count);
  auto add_entry = [&, next = Index{0}](Index i, Index j, double value) mutable {
    check_entry("observed", i, j, value, Sign::any);
    indices(next, 0) = static_cast<int>(i);
    indices(next, 1) = static_cast<int>(j);
    values[next++] = value;
  };
  for (Index i = 0; i < x.rows(); ++i) {
    if constexpr (SparseInput<M>) {
      const auto row = x.row(i);
      for (Index e = 0; e < row.size; ++e) add_entry(i, row.columns[e], row.values[e]);
    } else {
      for (Index j = 0; j < x.cols(); ++j) {
        if (!std::isnan(x(i, j))) add_entry(i, j, x(i, j));
      }
    }
  }
  if (unit == 0) unit = unit_of(values);
  values /= unit;
  return {{x.rows(), x.cols()}, indices, values, unit};
}

}  // namespace latent::detail

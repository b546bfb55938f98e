#pragma once

#include <latent/core/views.hpp>
#include <numeric>
#include <vector>

namespace latent::detail {

/// The stored entries of a matrix or tensor, grouped by their index in one mode, so that threads can share out slices.
template <Real S>
struct SlicedEntries {
  /// Entries keep their order within a slice.
  template <std::integral I>
  SlicedEntries(const Matrix<I>& indices, const Vector<S>& all_values, Index mode, Index size, bool keep_places)
      : starts(size + 1),
        others(indices.rows(), indices.cols() - 1),
        values(all_values.size()),
        places(keep_places ? values.size() : 0) {
    for (Index e = 0; e < values.size(); ++e) ++starts[indices(e, mode)];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (Index e = values.size() - 1; e >= 0; --e) {
      const int at = --starts[indices(e, mode)];
      values[at] = all_values[e];
      if (keep_places) places[at] = static_cast<int>(e);
      for (Index m = 0; m < others.cols(); ++m) others(at, m) = static_cast<int>(indices(e, m < mode ? m : m + 1));
    }
  }

  [[nodiscard]] Index slices() const { return std::ssize(starts) - 1; }
  [[nodiscard]] Range entries(Index slice) const { return {starts[slice], starts[slice + 1]}; }

  /// A matrix with this pattern and other values.
  [[nodiscard]] SparseView<double> view(Index cols, const Vector<double>& others_values) const {
    return {slices(), cols, starts.data(), others.data(), others_values.data()};
  }

  std::vector<int> starts;
  /// Each entry's indices in the other modes.
  Matrix<int> others;
  Vector<S> values;
  /// Where each entry came from, if that was kept.
  std::vector<int> places;
};

}  // namespace latent::detail

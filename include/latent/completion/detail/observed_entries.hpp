#pragma once

#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/row_source.hpp>
#include <limits>

namespace latent::detail {

/// The stored entries of a sparse matrix, or those of a dense one that are not NaN.
struct ObservedEntries {
  template <MatrixInput M>
  explicit ObservedEntries(const M& observed) : rows(observed.rows()), cols(observed.cols()) {
    check_not_empty("observed", observed);
    const auto source = rows_of(observed);
    const auto& x = source.view();
    Index count = 0;
    if constexpr (SparseInput<M>) {
      check_block("observed", x, Sign::any, 0);
      count = x.stored({0, x.rows()}).size;
    } else {
      count = x.size() - x.array().isNaN().count();
    }
    check_between("the number of observed entries", count, 0, std::numeric_limits<int>::max(), "the limit");
    indices.resize(count, 2);
    values.resize(count);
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
  }

  Index rows;
  Index cols;
  Matrix<int> indices;
  Vector<double> values;
};

}  // namespace latent::detail

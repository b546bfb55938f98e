#pragma once

#include <latent/core/detail/entrywise.hpp>
#include <latent/core/views.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <utility>

namespace latent::detail {

template <Rows View>
RowVector<double> dense_row(const View& x, Index i) {
  if constexpr (SparseRows<View>) {
    RowVector<double> row = RowVector<double>::Zero(x.cols());
    const auto [columns, values, size] = x.row(i);
    for (Index e = 0; e < size; ++e) row[columns[e]] = values[e];
    return row;
  } else {
    return tabulate(x.cols(), [&](Index j) -> double { return x(i, j); });
  }
}

template <Real S>
double squared_distance(const S* x, Index step, const RowVector<double>& origin) {
  if constexpr (std::same_as<S, double>) {
    if (step == 1)
      return sum_along(
          origin.size(), [](const auto& a, const auto& b) LATENT_INLINE { return square(a - b); }, x, origin.data());
  }
  return sum_over(origin.size(), [&](Index j) { return squared(x[j * step] - origin[j]); });
}

/// |x_i - origin|^2 for every row.
template <Rows View>
Vector<double> squared_distances(const Workers& workers, const View& x, const RowVector<double>& origin) {
  Vector<double> result(x.rows());
  [[maybe_unused]] const double origin_squared = origin.squaredNorm();
  workers.for_blocks(x.rows(), 512, [&](Range rows) {
    for (Index i = rows.begin; i < rows.end; ++i) {
      if constexpr (SparseRows<View>) {
        const auto [columns, values, size] = x.row(i);
        result[i] = origin_squared;
        for (Index e = 0; e < size; ++e) result[i] += values[e] * (values[e] - 2 * origin[columns[e]]);
      } else {
        result[i] = squared_distance(x.data() + i * x.rowStride(), x.colStride(), origin);
      }
    }
  });
  return result;
}

/// The sum of the rows, in double.
template <class Plain>
RowVector<double> column_sums(const Workers& workers, const Plain& x) {
  if (x.rows() == 0) return RowVector<double>::Zero(x.cols());
  return workers.sum_blocks(x.rows(), 512, [&](Range rows) {
    RowVector<double> sum = RowVector<double>::Zero(x.cols());
    for (Index i = rows.begin; i < rows.end; ++i) add_widened(row_of(x, i), sum.data(), x.cols());
    return sum;
  });
}

template <class Plain>
Plain zeros(const Workers& workers, Index rows, Index cols) {
  Plain result(rows, cols);
  workers.for_blocks(rows, 512, [&](Range block) { std::fill_n(row_of(result, block.begin), block.size() * cols, 0); });
  return result;
}

/// total += term, where an empty total counts as zero. Summing each chunk apart first keeps float sums accurate.
template <class Plain>
void accumulate(const Workers& workers, Plain term, Plain& total) {
  if (total.size() == 0) {
    total = std::move(term);
  } else {
    workers.for_blocks(total.rows(), 512, [&](Range rows) {
      add_scaled(typename Plain::Scalar{1}, row_of(term, rows.begin), row_of(total, rows.begin),
                 rows.size() * total.cols());
    });
  }
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/core/detail/strided.hpp>
#include <latent/core/views.hpp>
#include <latent/core/workers.hpp>
#include <string_view>
#include <vector>

namespace latent::detail {

enum class Sign : std::uint8_t { any, nonnegative };

LATENT_APART inline void check_between(std::string_view name, Index value, Index low, Index high,
                                       std::string_view high_name) {
  require(low <= value && value <= high, name, " is ", value, ", but must be between ", low, " and ", high, " (",
          high_name, ")");
}

LATENT_APART inline void check_at_least(std::string_view name, double value, double low) {
  require(std::isfinite(value) && value >= low, name, " is ", value, ", but must be finite and at least ", low);
}

LATENT_APART inline void check_at_least(std::string_view name, Index value, Index low) {
  require(value >= low, name, " is ", value, ", but must be at least ", low);
}

LATENT_APART inline void check_share(std::string_view name, double value) {
  require(0 <= value && value <= 1, name, " is ", value, ", but must be between 0 and 1");
}

LATENT_APART inline void check_columns(std::string_view name, Index columns, std::string_view other_name,
                                       Index expected) {
  require(columns == expected, name, " has ", columns, " columns, but must have ", expected, ", like ", other_name);
}

template <class Shaped>
void check_not_empty(std::string_view name, const Shaped& x) {
  const Index rows = total_rows(x);
  require(rows > 0 && x.cols() > 0, name, " is ", rows, " x ", x.cols(), ", but must not be empty");
}

/// Indices that name different things among `count`.
LATENT_APART inline void check_distinct(std::string_view name, const std::vector<Index>& indices, Index count) {
  std::vector<Index> sorted = indices;
  std::sort(sorted.begin(), sorted.end());
  for (Index i = 0; i < std::ssize(sorted); ++i) {
    require(0 <= sorted[i] && sorted[i] < count, name, " holds ", sorted[i], ", but must be within 0 to ", count - 1);
    require(i == 0 || sorted[i] != sorted[i - 1], name, " holds ", sorted[i], " twice, but must not repeat");
  }
}

inline void check_entry(std::string_view name, Index row, Index column, double value, Sign sign) {
  if (std::isfinite(value) && (sign == Sign::any || value >= 0)) return;
  reject(name, "(", row, ", ", column, ") is ", value, ", but entries must be finite",
         sign == Sign::nonnegative ? " and nonnegative" : "");
}

template <SparseRows View>
void check_block(std::string_view name, const View& x, Sign sign, Index first_row) {
  for (Index i = 0; i < x.rows(); ++i) {
    const auto [columns, values, size] = x.row(i);
    for (Index e = 0; e < size; ++e) {
      if (columns[e] <= (e > 0 ? columns[e - 1] : -1) || columns[e] >= x.cols()) {
        reject(name, " stores column ", columns[e], " in row ", first_row + i,
               ", but a row's column indices must ascend and be below ", x.cols());
      }
      check_entry(name, first_row + i, columns[e], values[e], sign);
    }
  }
}

template <Real S>
void check_block(std::string_view name, const Strided<const S>& x, Sign sign, Index first_row) {
  if (x.rows * x.cols == 0) return;
  // A vectorised test clears nearly every block: 0 x is NaN exactly when x is not finite.
  Strided<const S> lines = x.col_step == 1 ? x : x.transposed();
  if (lines.row_step == lines.cols) lines = {lines.data, 1, lines.rows * lines.cols, 0, lines.col_step};
  bool is_clear = lines.col_step == 1;
  for (Index i = 0; i < lines.rows && is_clear; ++i) {
    const auto line = Vector<S>::Map(&lines(i, 0), lines.cols);
    is_clear = (line * 0).sum() == 0 && (sign == Sign::any || line.minCoeff() >= 0);
  }
  for (Index i = 0; i < x.rows && !is_clear; ++i) {
    for (Index j = 0; j < x.cols; ++j) check_entry(name, first_row + i, j, x(i, j), sign);
  }
}

template <DenseInput View>
void check_block(std::string_view name, const View& x, Sign sign, Index first_row) {
  check_block(name, strided<const typename View::Scalar>(x), sign, first_row);
}

inline void check_distributions(std::string_view name, const Matrix<double>& x) {
  check_not_empty(name, x);
  for (Index i = 0; i < x.rows(); ++i) {
    double sum = 0;
    for (Index j = 0; j < x.cols(); sum += x(i, j++)) check_entry(name, i, j, x(i, j), Sign::nonnegative);
    require(std::abs(sum - 1) < 1e-4, "row ", i, " of ", name, " sums to ", sum, ", but must sum to 1");
  }
}

template <Real S>
void check_entries(const Workers& workers, std::string_view name, const Strided<const S>& x, Sign sign,
                   Index first_row) {
  workers.for_blocks(x.rows, 256, [&](Range rows) {
    check_block(name, x.corner(rows.begin, 0, rows.size(), x.cols), sign, first_row + rows.begin);
  });
}

/// Finite entries of the right sign and, if sparse, well-formed rows. Messages count rows from `first_row`.
template <Rows View>
void check_entries(const Workers& workers, std::string_view name, const View& x, Sign sign, Index first_row = 0) {
  if constexpr (SparseRows<View>) {
    workers.for_blocks(x.rows(), 256,
                       [&](Range rows) { check_block(name, rows_in(x, rows), sign, first_row + rows.begin); });
  } else {
    check_entries(workers, name, strided<const typename View::Scalar>(x), sign, first_row);
  }
}

}  // namespace latent::detail

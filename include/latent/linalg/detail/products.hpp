#pragma once

#include <algorithm>
#include <functional>
#include <latent/core/tiles.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/reductions.hpp>

namespace latent::detail {

/// Tall enough for GEMM to reach its rate, short enough to stay in cache.
inline constexpr Index product_block = 512;

/// sum += x B, for one sparse row x. Four entries at a time, since each addition to the sum waits for the last.
template <class SparseRow, Real S>
void gather_rows(SparseRow x, const S* b, Index width, S* sum) {
  at_widest([=]<class Isa>() {
    const auto value = [&](Index e) LATENT_INLINE { return static_cast<S>(x.values[e]); };
    const auto row = [&](Index e) LATENT_INLINE { return b + x.columns[e] * width; };
    Index e = 0;
    for (; e + 4 <= x.size; e += 4) {
      const auto add_four = [v0 = value(e), v1 = value(e + 1), v2 = value(e + 2), v3 = value(e + 3)](
                                const auto& total, const auto& b0, const auto& b1, const auto& b2, const auto& b3)
                                LATENT_INLINE { return total + ((v0 * b0 + v1 * b1) + (v2 * b2 + v3 * b3)); };
      set_row<Isa>(sum, width, add_four, sum, row(e), row(e + 1), row(e + 2), row(e + 3));
    }
    for (; e < x.size; ++e) add_scaled<Isa>(value(e), row(e), sum, width);
  });
}

/// Sums += x' y, for one sparse row x.
template <class SparseRow, Real S>
void scatter_row(SparseRow x, const S* y, Index width, S* sums) {
  at_widest([=]<class Isa>() {
    for (Index e = 0; e < x.size; ++e)
      add_scaled<Isa>(static_cast<S>(x.values[e]), y, sums + x.columns[e] * width, width);
  });
}

/// result = X B, for plain row-major B and result.
template <SparseRows View, class Thin, class Result>
void set_sparse_product(const Workers& workers, const View& x, const Thin& b, Result& result) {
  workers.for_blocks(x.rows(), 32, [&](Range rows) {
    std::fill_n(row_of(result, rows.begin), rows.size() * b.cols(), 0);
    for (Index i = rows.begin; i < rows.end; ++i) gather_rows(x.row(i), b.data(), b.cols(), row_of(result, i));
  });
}

/// X' Y, for a row-major Y.
template <class Result, SparseRows View, class Thin>
Result sparse_transposed_product(const Workers& workers, const View& x, const Thin& y) {
  auto result = zeros<Result>(workers, x.cols(), y.cols());
  for_each_tile(workers, x, [&](const Tile& tile) {
    for (Index i = tile.rows.begin; i < tile.rows.end; ++i)
      scatter_row(x.row(i).within(tile.columns), row_of(y, i), y.cols(), result.data());
  });
  return result;
}

/// What `add` adds to a matrix of this shape for each run of `count` rows. Only a run is summed in its own precision.
template <Real S>
Matrix<double> summed_runs(const Workers& workers, Index count, Index height, Index width,
                           const std::function<void(Range, Matrix<S>&)>& add) {
  constexpr Index run_length = 1024;
  if (count == 0) return Matrix<double>::Zero(height, width);
  return workers.sum_blocks(count, 2 * run_length, [&](Range rows) {
    Matrix<double> sum = Matrix<double>::Zero(height, width);
    Matrix<S> run;
    for (Index first = rows.begin; first < rows.end; first += run_length) {
      run.setZero(height, width);
      add({first, std::min(first + run_length, rows.end)}, run);
      add_widened(run.data(), sum.data(), sum.size());
    }
    return sum;
  });
}

/// X' Y in double, for dense X and Y.
template <DenseInput X, DenseInput Y>
Matrix<double> summed_products(const Workers& workers, const X& x, const Y& y, Part part) {
  using S = typename Y::Scalar;
  return summed_runs<S>(workers, x.rows(), x.cols(), y.cols(), [&](Range some, Matrix<S>& run) {
    add_product(run, 1, transposed_view(rows_view(x, some)), rows_view(y, some), part);
  });
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/entrywise.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <limits>

namespace latent::detail {

LATENT_LINKED Matrix<double> inverse_cholesky(const Matrix<double>& g) {
  constexpr double rounding = 64 * std::numeric_limits<double>::epsilon();
  const Index k = g.rows();
  // Elimination turns [G, I] into [L', L^-1]. The two triangles share one matrix.
  Matrix<double> both = g;
  for (Index i = 0; i < k; ++i) std::fill_n(&both(i, 0), i, 0);
  at_widest([&]<class Isa>() {
    for (Index j = 0; j < k; ++j) {
      const double scale = both(j, j) > rounding * g(j, j) ? 1 / std::sqrt(both(j, j)) : 0;
      both(j, j) = 1;
      set_scaled<Isa>(scale, &both(j, 0), &both(j, 0), k);
      for (Index i = j + 1; i < k; ++i) {
        add_scaled<Isa>(-both(j, i), &both(j, 0), &both(i, 0), j + 1);
        add_scaled<Isa>(-both(j, i), &both(j, i), &both(i, i), k - i);
      }
      std::fill_n(&both(j, j) + 1, k - j - 1, 0);
    }
  });
  return both;
}

LATENT_LINKED void solve_bordered(Matrix<double>& both, double* x) {
  const Index k = both.rows() - 1;
  // The upper triangle's rows are contiguous. Until the end, x holds the least pivots that are not rounding errors.
  for (Index i = 0; i < k; ++i) {
    x[i] = 64 * std::numeric_limits<double>::epsilon() * both(i, i);
    for (Index j = i + 1; j <= k; ++j) both(i, j) = both(j, i);
  }
  for (Index j = 0; j < k; ++j) {
    const double inverse = both(j, j) = both(j, j) > x[j] ? 1 / both(j, j) : 0;
    for (Index i = j + 1; i < k; ++i) add_scaled(-inverse * both(j, i), &both(j, i), &both(i, i), k + 1 - i);
  }
  for (Index j = k - 1; j >= 0; --j) {
    double rest = both(j, k);
    for (Index i = j + 1; i < k; ++i) rest -= both(j, i) * x[i];
    x[j] = rest * both(j, j);
  }
}

LATENT_LINKED Matrix<double> divide_by_gram(const Matrix<double>& b, const Matrix<double>& g) {
  const Matrix<double> root = inverse_cholesky(g);
  return multiply(multiply(b, root.transpose()), root);
}

LATENT_LINKED Matrix<double> solve(Matrix<double> a, Matrix<double> b) {
  const Index k = a.rows();
  const double least = std::numeric_limits<double>::epsilon() * largest_size(a);
  for (Index j = 0; j < k; ++j) {
    Index pivot = j;
    for (Index i = j + 1; i < k; ++i) pivot = std::abs(a(i, j)) > std::abs(a(pivot, j)) ? i : pivot;
    for (Matrix<double>* m : {&a, &b}) {
      if (pivot != j) std::swap_ranges(row_of(*m, j), row_of(*m, j + 1), row_of(*m, pivot));
    }
    if (std::abs(a(j, j)) <= least) a(j, j) = least > 0 ? least : 1;
    for (Index i = j + 1; i < k; ++i) {
      const double multiple = -a(i, j) / a(j, j);
      add_scaled(multiple, &a(j, j), &a(i, j), k - j);
      add_scaled(multiple, b.row(j).data(), b.row(i).data(), b.cols());
    }
  }
  for (Index j = k - 1; j >= 0; --j) {
    set_scaled(1 / a(j, j), row_of(b, j), row_of(b, j), b.cols());
    for (Index i = 0; i < j; ++i) add_scaled(-a(i, j), b.row(j).data(), b.row(i).data(), b.cols());
  }
  return b;
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/products.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/robust/detail/ellipsoid.hpp>
#include <latent/robust/detail/spectral_filter.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace latent::detail {

/// z' A z for each row z.
inline Vector<double> quadratic_scores(const Matrix<double>& z, const Matrix<double>& a) {
  return row_dots(multiply(z, a), z);
}

/// The quadratic form of unit Frobenius norm that varies most over white rows, and its variance. That is 2 for Gaussian
/// rows, and at least the largest kurtosis less 1 for any. It is the top eigenvector of the covariance of z z'.
inline std::pair<Matrix<double>, double> wildest_quadratic(const Workers& workers, const Matrix<double>& z) {
  const Index d = z.cols();
  const Matrix<double> second = gram(workers, z) / static_cast<double>(z.rows());  // I, unless the rows are singular
  const auto apply = [&](const Matrix<double>& block) {
    Matrix<double> image(d * d, block.cols());
    workers.for_each(block.cols(), [&](Index b) {
      const Matrix<double> column = block.col(b);
      const Matrix<double> a = Matrix<double>::Map(column.data(), d, d);
      Matrix<double> sum = Matrix<double>::Zero(d, d);
      for (Index first = 0; first < z.rows(); first += product_block) {
        const Matrix<double> rows = z.middleRows(first, std::min(product_block, z.rows() - first));
        const Vector<double> scores = quadratic_scores(rows, a).array() - a.cwiseProduct(second).sum();
        add_product(sum, 1, rows.transpose(), scaled_rows(rows, scores));
      }
      image.col(b) = Vector<double>::Map(sum.data(), d * d) / static_cast<double>(z.rows());
    });
    return image;
  };
  const Eigenpairs<double> top =
      top_eigenpairs<double>(workers.quiet(), {d * d, apply}, 1, {.tolerance = 0.03, .max_passes = 20});
  return {Matrix<double>::Map(top.vectors.data(), d, d), top.values[0]};
}

inline Vector<double> centred_squares(const Vector<double>& values) {
  return (values.array() - values.mean()).square();
}

/// Drops rows until no quadratic form varies more than `slack` times what Gaussian rows show (Diakonikolas et al.
/// 2017). Returns the last such variance.
inline double fourth_moment_filter(const Workers& workers, const Matrix<double>& x, double slack, Index budget,
                                   std::vector<Index>& kept, Report& report) {
  for (Matrix<double> form;; ++report.iterations) {
    const Matrix<double> rows = pick_rows(x, kept);
    const Ellipsoid fit = Ellipsoid::of(workers, rows);
    const Matrix<double> z = fit.whiten(workers, rows);

    const Index left = budget - (x.rows() - z.rows());
    // A form that has given outliers away is followed until none is left, or as many would stay as can hide at the
    // edge.
    double variance = form.size() > 0 && left > 0 ? centred_squares(quadratic_scores(z, form)).mean() : 0;
    const bool is_following = variance > 2 * slack;
    if (!is_following) std::tie(form, variance) = wildest_quadratic(workers, z);
    const auto m = static_cast<double>(z.rows());
    const auto d = static_cast<double>(z.cols());
    // Sampling spreads the eigenvalues, and the longest row makes one of its own.
    const double longest = longest_gaussian_square(m, d);
    const double edge = slack * (2 * gaussian_edge(z.cols() * (z.cols() + 1) / 2, z.rows()) + longest * longest / m);
    if (!is_following && (variance <= edge || budget == 0)) return variance;
    if (left <= 0 || report.iterations >= 200) {
      report.flag(FindingCode::outliers, "the kept rows' fourth moments are still ", variance / edge,
                  " times what is allowed: "
                  "the clean rows have heavier tails than that, or epsilon is too small");
      return variance;
    }
    if (!workers.proceed({"fourth moments", budget - left, budget}, report)) return variance;
    const Vector<double> scores = centred_squares(quadratic_scores(z, form));
    for (const Index place : worst_scores(scores, 1.95 * slack, std::min(left, budget / 4 + 1))) kept[place] = -1;
    std::erase(kept, -1);
  }
}

}  // namespace latent::detail

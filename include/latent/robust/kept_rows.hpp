#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <latent/core/quantile.hpp>
#include <latent/core/random.hpp>
#include <latent/core/row_picker.hpp>
#include <latent/linalg/products.hpp>
#include <vector>

namespace latent::detail {

inline void check_epsilon(double epsilon) {
  require(0 <= epsilon && epsilon < 0.5, "epsilon is ", epsilon, ", but must be at least 0 and below 0.5");
}

/// How many of n rows a filter may drop. It is more than the bad ones, since some good ones go with them.
inline Index budget_of(double epsilon, Index n, double allowance = 1.25) {
  return std::min((n - 1) / 2, static_cast<Index>(std::lround(allowance * epsilon * static_cast<double>(n))));
}

inline std::vector<double> column_of(const Matrix<double>& a, Index j) {
  std::vector<double> column(a.rows());
  for (Index i = 0; i < a.rows(); ++i) column[i] = a(i, j);
  return column;
}

/// Puts the origin at a sample's median, and makes its typical row about 1 long. Returns every row's length, which may
/// be infinite. Rejects bad data.
inline std::vector<double> centre_at_median(RowPicker& x) {
  check_not_empty("X", x);
  const std::vector<Index> some = Random(x.workers().run().seed, -1).subset(255, x.rows());
  const Matrix<double> sample = x.map(some, x.cols(), [&](const Matrix<double>& rows, Index place) {
    for (Index i = 0; i < rows.rows(); ++i) check_block("X", rows.middleRows(i, 1), Sign::any, some[place + i]);
    return rows;
  });
  RowVector<double> median(x.cols());
  for (Index j = 0; j < x.cols(); ++j) median[j] = median_of(column_of(sample, j));
  std::vector<double> sizes;
  for (Index i = 0; i < sample.rows(); ++i) {
    if (const double size = (sample.row(i) - median).cwiseAbs().maxCoeff(); size > 0) sizes.push_back(size);
  }
  const double unit = sizes.empty() ? 1 : std::clamp(quantile_of(sizes, 0.25), 1e-300, 1e300);
  const Matrix<double> lengths = x.map(all_indices(x.rows()), 1, [&](const Matrix<double>& rows, Index place) {
    check_block("X", rows, Sign::any, place);
    return Matrix<double>(((rows.rowwise() - median) * (1 / unit)).rowwise().norm());
  });
  x.origin = median;
  x.unit = unit;
  return column_of(lengths, 0);
}

/// The rows that a filter has kept so far, with their mean and covariance in the picker's frame.
///
/// If the covariance is small enough to store, dropping rows costs only a pass over those.
class KeptRows {
 public:
  /// Starts without any rows so far out that they would drown the others in rounding errors.
  KeptRows(RowPicker& x, Index budget) : x_(x), budget_(budget), lengths_(centre_at_median(x)) {
    const auto n = static_cast<double>(x.rows());
    const double reach =
        std::sqrt(std::max(n, 1e3)) * quantile_of(lengths_, 1 - (static_cast<double>(budget) + 0.5) / n);
    require(reach < 1e120, "over ", budget, " rows of X are 1e100 times as far out as the others; raise epsilon");
    for (Index i = 0; i < x.rows(); ++i) {
      if (lengths_[i] <= reach) rows_.push_back(i);
    }
    sums_ = sums_over(rows_);
  }

  [[nodiscard]] const RowPicker& data() const { return x_; }
  [[nodiscard]] const std::vector<Index>& rows() const { return rows_; }
  [[nodiscard]] Index size() const { return std::ssize(rows_); }
  [[nodiscard]] Index budget() const { return budget_; }
  [[nodiscard]] Index budget_left() const { return budget_ - (x_.rows() - size()); }

  [[nodiscard]] RowVector<double> mean() const { return sums_.row(0) / static_cast<double>(size()); }
  [[nodiscard]] RowVector<double> variances() const {
    return (sums_.row(1) / static_cast<double>(size()) - mean().cwiseAbs2()).cwiseMax(0);
  }

  /// The covariance times a block of columns.
  [[nodiscard]] Matrix<double> apply(const Matrix<double>& block) const {
    Matrix<double> image = is_stored() ? product(x_.workers(), sums_.bottomRows(x_.cols()), block)
                                       : x_.sum(rows_, block.rows(), block.cols(),
                                                [&](const Matrix<double>& rows, Index, Matrix<double>& sum) {
                                                  add_product(sum, 1, rows.transpose(), multiply(rows, block));
                                                });
    image /= static_cast<double>(size());
    const Matrix<double> centre = mean();
    add_product(image, -1, centre.transpose(), multiply(centre, block));
    return image;
  }

  /// The rows at these places among the kept ones, ascending.
  [[nodiscard]] std::vector<Index> rows_at(std::vector<Index> places) const {
    for (Index& place : places) place = rows_[place];
    std::sort(places.begin(), places.end());
    return places;
  }

  void drop(const std::vector<Index>& rows) {
    sums_ -= sums_over(rows);
    std::erase_if(rows_, [&](Index i) { return std::binary_search(rows.begin(), rows.end(), i); });
  }

  void restore(const std::vector<Index>& rows) {
    sums_ += sums_over(rows);
    rows_.insert(rows_.end(), rows.begin(), rows.end());
    std::sort(rows_.begin(), rows_.end());
  }

 private:
  [[nodiscard]] bool is_stored() const { return x_.cols() <= std::min<Index>(2048, x_.rows()); }

  /// Of the rows, of their squares, and of their outer products if those are stored.
  [[nodiscard]] Matrix<double> sums_over(const std::vector<Index>& picked) const {
    const Index d = x_.cols();
    Matrix<double> sums =
        x_.sum(picked, 2 + (is_stored() ? d : 0), d, [&](const Matrix<double>& rows, Index, Matrix<double>& sum) {
          for (Index i = 0; i < rows.rows(); ++i) {
            add_scaled(1.0, &rows(i, 0), &sum(0, 0), d);
            add_products(&rows(i, 0), &rows(i, 0), &sum(1, 0), d);
          }
          if (is_stored()) add_product(sum.bottomRows(d), 1, rows.transpose(), rows, Part::lower);
        });
    for (Index i = 0; i < d && is_stored(); ++i) {
      for (Index j = 0; j < i; ++j) sums(2 + j, i) = sums(2 + i, j);
    }
    return sums;
  }

  const RowPicker& x_;
  Index budget_;
  std::vector<double> lengths_;
  std::vector<Index> rows_;
  Matrix<double> sums_;
};

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/descending.hpp>
#include <latent/core/detail/entrywise.hpp>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/products.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

inline void check_epsilon(double epsilon) {
  require(0 <= epsilon && epsilon < 0.5, "epsilon is ", epsilon, ", but must be at least 0 and below 0.5");
}

/// A filter may drop more rows than are bad, since some good ones go with them.
inline constexpr double usual_allowance = 1.25;

inline Index budget_of(double epsilon, Index n, double allowance = usual_allowance) {
  return std::min((n - 1) / 2, static_cast<Index>(std::lround(allowance * epsilon * static_cast<double>(n))));
}

inline std::vector<double> column_of(const Matrix<double>& a, Index j) {
  std::vector<double> column(a.rows());
  for (Index i = 0; i < a.rows(); ++i) column[i] = a(i, j);
  return column;
}

/// A median, and a deviation about it that a minority cannot inflate much.
struct RobustScale {
  explicit RobustScale(std::vector<double> values, const Team& team = solo) : centre(quantile_of(team, values, 0.5)) {
    for (double& value : values) value = std::abs(value - centre);
    // Where most values tie, the median deviation is 0 and says nothing of the rest. The upper quartile's may.
    const double median = quantile_of(team, values, 0.5);
    deviation = std::max(deviations_per_mad * median, quantile_of(team, std::move(values), 0.75) / 2);
  }

  double centre;
  double deviation = 0;
};

struct FirstLook {
  /// Of every row that this process holds. They may be infinite.
  std::vector<double> lengths = {};
  /// Each column's robust deviation, which is 0 if most of its values tie.
  RowVector<double> deviations = {};
  /// In a column where many values tie with the median, a typical step from it; otherwise 0.
  RowVector<double> steps = {};
};

/// The rows that `uniform_sample` would choose, without reading the others.
inline Matrix<double> sample_of(const DenseReader& x, Index count) {
  std::vector<Index> mine;
  for (const Index row : Random(x.workers().run().seed, -1).subset(count, x.place().total)) {
    if (x.place().first <= row && row < x.place().first + x.rows()) mine.push_back(row - x.place().first);
  }
  const Place place(x.team(), std::ssize(mine));
  Matrix<double> sample = Matrix<double>::Zero(place.total, x.cols());
  sample.middleRows(place.first, std::ssize(mine)) = x.map(mine, x.cols(), [&](const Matrix<double>& rows, Index at) {
    for (Index i = 0; i < rows.rows(); ++i) check_block("X", rows.middleRows(i, 1), Sign::any, mine[at + i]);
    return rows;
  });
  x.team().sum(sample);
  return sample;
}

/// If over a tenth of the values tie with their median, the typical distance of the others; otherwise 0. Outliers may
/// be most of those others, so only the ones before the first wide gap count.
inline double step_from(double median, std::vector<double> values) {
  constexpr double wide = 2.5;        // as a ratio; counts go from 1 to 2
  constexpr std::size_t crowded = 8;  // the least few of continuous values lie that far apart by chance
  const std::size_t count = values.size();
  for (double& value : values) value = std::abs(value - median);
  const std::size_t ties = std::erase(values, 0.0);
  if (ties <= std::max<std::size_t>(2, count / 10)) return 0;
  std::ranges::sort(values);
  // So few ties among continuous values may be the outliers' own.
  if (4 * ties <= count && values[0] < values[1]) return 0;
  for (std::size_t i = 2; i < values.size(); ++i) {
    if (values[i] > wide * values[i - 1] && (i >= crowded || values[i - 1] == values[i - 2])) values.resize(i);
  }
  return median_of(std::move(values));
}

/// Puts the origin at a sample's median, and makes its typical row about 1 long. Rejects bad data.
inline FirstLook centre_at_median(DenseReader& x) {
  check_not_empty("X", x);
  const Matrix<double> sample = sample_of(x, 255);
  RowVector<double> median(x.cols());
  RowVector<double> deviations(x.cols());
  RowVector<double> steps(x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    std::vector<double> column = column_of(sample, j);
    const RobustScale scale(column);
    median[j] = scale.centre;
    deviations[j] = scale.deviation;
    steps[j] = step_from(scale.centre, std::move(column));
  }
  std::vector<double> sizes;
  for (Index i = 0; i < sample.rows(); ++i) {
    if (const double size = (sample.row(i) - median).cwiseAbs().maxCoeff(); size > 0) sizes.push_back(size);
  }
  const double unit = sizes.empty() ? 1 : std::clamp(quantile_of(sizes, 0.25), 1e-300, 1e300);
  const Matrix<double> lengths = x.map(all_indices(x.rows()), 1, [&](const Matrix<double>& rows, Index place) {
    check_block("X", rows, Sign::any, place);
    const auto squared_offset = [scale = 1 / unit](const auto& own, const auto& usual)
                                    LATENT_INLINE { return square((own - usual) * scale); };
    return tabulate(rows.rows(), 1, [&](Index i, Index) {
      return std::sqrt(sum_along(rows.cols(), squared_offset, row_of(rows, i), std::as_const(median).data()));
    });
  });
  x.set_origin(median);
  x.set_unit(unit);
  return {column_of(lengths, 0), deviations / unit, steps / unit};
}

/// A column of which only the dropped rows had other values may be an honest rare one.
inline void check_no_column_is_lost(const DenseReader& x, const std::vector<Index>& kept,
                                    const RowVector<double>& variances, Report& report) {
  if (variances.minCoeff() > 0) return;
  std::vector<Index> dropped = all_indices(x.rows());
  std::erase_if(dropped, [&](Index i) { return std::binary_search(kept.begin(), kept.end(), i); });
  const Matrix<double> sizes = x.sum(dropped, 1, x.cols(), [](const Matrix<double>& rows, Index, Matrix<double>& sum) {
    sum += rows.cwiseAbs().colwise().sum();
  });
  for (Index j = 0; j < x.cols(); ++j) {
    if (variances[j] > 0 || sizes(0, j) == 0) continue;
    report.flag(FindingCode::collapsed, "column ", j,
                " is constant without the dropped rows; if its rare values are true, lower epsilon");
  }
}

/// The rows that a filter has kept so far, with their mean and covariance in the picker's frame.
///
/// If the covariance is small enough to store, dropping rows costs only a pass over those.
class KeptRows {
 public:
  /// Starts without any rows so far out that they would drown the others in rounding errors. `usual_length` is one that
  /// clean rows are known to reach.
  KeptRows(DenseReader& x, double epsilon, double allowance = usual_allowance, double usual_length = 0)
      : x_(x),
        budget_(budget_of(epsilon, x.place().total, allowance)),
        bad_rows_(budget_of(epsilon, x.place().total, 1)) {
    const FirstLook look = centre_at_median(x);
    robust_deviations_ = look.deviations;
    steps_ = look.steps;
    const auto n = static_cast<double>(x.place().total);
    const auto edge_without = [&](Index rows) {
      return quantile_of(x.team(), look.lengths, 1 - (static_cast<double>(rows) + 0.5) / n);
    };
    double edge = edge_without(budget_);
    if (edge == 0) edge = edge_without(bad_rows_);  // a flag that more rows have than can be bad
    require(edge < 1e110, "over ", budget_, " rows of X are 1e100 times as far out as the others; raise epsilon");
    const double reach = std::sqrt(std::max(n, 1e3)) * std::max(edge, usual_length / x.unit());
    for (Index i = 0; i < x.rows(); ++i) {
      if (look.lengths[i] <= reach) rows_.push_back(i);
    }
    size_ = x.team().total(std::ssize(rows_));
    sums_ = sums_over(rows_);
  }

  [[nodiscard]] const DenseReader& data() const { return x_; }
  /// This process's. All counts and sums are the whole team's.
  [[nodiscard]] const std::vector<Index>& rows() const { return rows_; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index dropped() const { return x_.place().total - size_; }
  [[nodiscard]] Index budget() const { return budget_; }
  /// Epsilon times n.
  [[nodiscard]] Index bad_rows() const { return bad_rows_; }
  [[nodiscard]] Index budget_left() const { return budget_ - dropped(); }

  [[nodiscard]] RowVector<double> mean() const { return sums_.row(0) / static_cast<double>(size()); }
  [[nodiscard]] RowVector<double> variances() const {
    return (sums_.row(1) / static_cast<double>(size()) - mean().cwiseAbs2()).cwiseMax(0);
  }

  [[nodiscard]] const RowVector<double>& robust_deviations() const { return robust_deviations_; }

  /// How far apart flags, counts and other tied values may lie along a direction without any being an outlier.
  [[nodiscard]] double step_along(const Vector<double>& direction) const {
    return direction.cwiseProduct(steps_.transpose()).norm();
  }
  [[nodiscard]] double largest_step() const { return steps_.maxCoeff(); }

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
    const RowVector<double> squares = sums_.row(1);
    sums_ -= sums_over(rows);
    size_ -= x_.team().total(std::ssize(rows));
    std::erase_if(rows_, [&](Index i) { return std::binary_search(rows.begin(), rows.end(), i); });
    if ((sums_.row(1).array() < 1e-6 * squares.array()).any()) sums_ = sums_over(rows_);  // too much has cancelled
  }

  void restore(const std::vector<Index>& rows) {
    sums_ += sums_over(rows);
    size_ += x_.team().total(std::ssize(rows));
    rows_.insert(rows_.end(), rows.begin(), rows.end());
    std::sort(rows_.begin(), rows_.end());
  }

 private:
  [[nodiscard]] bool is_stored() const { return x_.cols() <= std::min<Index>(2048, x_.place().total); }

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

  const DenseReader& x_;
  Index budget_;
  Index bad_rows_;
  RowVector<double> robust_deviations_;
  RowVector<double> steps_;
  std::vector<Index> rows_;
  Index size_ = 0;
  Matrix<double> sums_;
};

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/entrywise.hpp>
#include <span>
#include <vector>

/// A Gaussian that closes in on tied values has a likelihood without bound. But a value that many rows share stands for
/// an interval, and the fit spreads it over that.
namespace latent::detail {

/// Fewer equal values could be copies of one row.
inline constexpr Index least_heap = 8;

/// The width that a sorted column's commonest value stands for: the column's step, or, if the value is a heap as 0 or
/// a rounded guess is, the span of as many rows beside it.
inline double width_of_ties(std::span<const double> values) {
  const Index n = std::ssize(values);
  double step = HUGE_VAL;
  Range heap;
  for (Index begin = 0, end = 1; end <= n; ++end) {
    if (end < n && values[end] == values[begin]) continue;
    if (end < n) step = std::min(step, values[end] - values[begin]);
    if (end - begin > heap.size()) heap = {begin, end};
    begin = end;
  }
  // A wider reach could cross from one cluster to the next.
  const Index reach = std::min(heap.size() / 2, n / 20);
  if (heap.size() < least_heap || reach == 0) return step;
  const double span = std::min(heap.begin >= reach ? values[heap.begin - 1] - values[heap.begin - reach] : HUGE_VAL,
                               heap.end + reach <= n ? values[heap.end + reach - 1] - values[heap.end] : HUGE_VAL);
  // Spread over three such spans, the heap is less dense than its surroundings.
  return std::isfinite(span) ? std::max(step, 3 * span) : step;
}

struct Resolution {
  /// The variance of each column's rounding.
  RowVector<double> rounding = {};
  /// The same, but larger for flags and ratings. They are far from Gaussian, and would draw components to themselves.
  RowVector<double> coarse = {};
  /// The column has few values, so it may well be constant within a component.
  std::vector<bool> is_discrete = {};
  /// The logarithm of roughly how many different rows there could be.
  double log_cells = 0;

  /// From some of the rows, and all rows' variances. Weighted rows may be bins, which are rounded without any tie.
  Resolution(const Matrix<double>& sample, const RowVector<double>& variances, bool weighted)
      : rounding(RowVector<double>::Zero(sample.cols())), coarse(rounding), is_discrete(sample.cols()) {
    constexpr Index enough_rows = 256;
    constexpr Index most_levels = 32;
    constexpr Index most_ratings = 11;
    constexpr double gap_share = 0.2;  // of the variance; two modes still gain, and single values do not
    const Index n = std::min(sample.rows(), enough_rows);
    std::vector<double> values(n);
    bool has_finer = false;
    for (Index j = 0; j < sample.cols(); ++j) {
      for (Index i = 0; i < n; ++i) values[i] = sample(i * sample.rows() / n, j);
      std::ranges::sort(values);
      const Index levels = 1 + count_where(n - 1, [&](Index i) { return values[i] < values[i + 1]; });
      is_discrete[j] = levels <= std::min(most_levels, n / 4) || variances[j] == 0;
      // Other values that are too rare to be met hold all the variance, so they lie at least this far off.
      const double square = levels == 1 ? variances[j] * static_cast<double>(n) : squared(width_of_ties(values));
      // A uniform spread has a twelfth. With a tenth, no split on a flag gains, however rare the flag is.
      if (levels < n || weighted) rounding[j] = square / 10;
      if (variances[j] > 0) log_cells += std::log1p(variances[j] / square) / 2;
      const bool is_rating = is_discrete[j] && levels <= most_ratings;
      // Under as much noise again, no split of even a J-shaped rating gains. A gap may part true clusters, and
      // survives.
      const bool has_gap = squared(values[n - 1] - values[0]) > square * squared(static_cast<double>(levels) - 0.5);
      coarse[j] = std::max(rounding[j], is_rating ? (has_gap ? gap_share : 1) * variances[j] : 0);
      has_finer = has_finer || !is_rating;
    }
    if (!has_finer) coarse = rounding;
  }
};

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/core/detail/search.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/logistic.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <vector>

/// What it gains to split one Gaussian. The halves differ along one direction, or only in width, so the price takes few
/// rows and few operations in any dimension.
namespace latent::detail {

/// Whether two Gaussians of these masses, a squared Mahalanobis distance apart, would fit their rows better than one
/// even if each row had to choose a side. The halves of one bell would not. Noise in d means adds about d / 2.
inline bool are_apart(double first, double second, double squared_distance, Index d) {
  const double mass = first + second;
  const double gain = mass / 2 * std::log1p(first * second / squared(mass) * squared_distance) +
                      first * std::log(first / mass) + second * std::log(second / mass);
  return gain > static_cast<double>(d) / 2 + 2;
}

/// Two spherical Gaussians in `width` dimensions, fitted to binned rows. Their means differ only along one line.
class BinnedHalves {
 public:
  static constexpr Index bins = 40;

  /// The sums over some rows of 1, of the place on the line, and of the squared length.
  struct Sums {
    double mass = 0;
    double place = 0;
    double square = 0;

    [[nodiscard]] Sums plus(double share, const Sums& other) const {
      return {mass + share * other.mass, place + share * other.place, square + share * other.square};
    }
  };

  /// EM, from the threshold that classifies best (Kittler, Illingworth 1986), or from the median if none pays.
  BinnedHalves(const std::array<Sums, bins>& histogram, double width) : width_(width) {
    constexpr int most_steps = 10;
    Sums all;
    for (const Sums& bin : histogram) all = all.plus(1, bin);
    double best = Half(all, all, width).fit(all);
    Sums median;
    Sums below;
    for (const Sums& bin : histogram) {
      if (bin.mass == 0) continue;
      below = below.plus(1, bin);
      const Sums above = all.plus(-1, below);
      if (std::abs(2 * below.mass - all.mass) < std::abs(2 * median.mass - all.mass)) median = below;
      const double fit = Half(below, all, width).fit(below) + Half(above, all, width).fit(above);
      if (fit > best + 1) std::tie(best, moved_) = std::pair(fit - 1, below);
    }
    if (moved_.mass == 0) moved_ = median;
    for (int step = 0; step < most_steps; ++step) {
      const Half first(kept_ = all.plus(-1, moved_), all, width);
      const Half second(std::exchange(moved_, {}), all, width);
      const double before = std::exchange(gain, all.square / 2);
      for (Index b = 0; b < bins; ++b) {
        const Sums& bin = histogram[b];
        if (bin.mass == 0) continue;
        const double log_odds = (second.fit(bin) - first.fit(bin)) / bin.mass;
        moved_ = moved_.plus(shares[b] = logistic(log_odds), bin);
        gain += first.fit(bin) + bin.mass * softplus(log_odds);
      }
      if (gain - before < 0.1) break;
    }
    kept_ = all.plus(-1, moved_);
  }

  /// In their mean variance, which unlike the pooled one is large for a scatter of outliers.
  [[nodiscard]] double squared_distance() const {
    const Sums all = kept_.plus(1, moved_);
    const Half first(kept_, all, width_);
    const Half second(moved_, all, width_);
    return 2 * squared(first.mean - second.mean) / (first.variance + second.variance);
  }

  [[nodiscard]] bool are_apart(Index d) const {
    return detail::are_apart(kept_.mass, moved_.mass, squared_distance(), d);
  }

  /// Over the standard Gaussian.
  double gain = -HUGE_VAL;
  /// Of each bin, for the second half.
  std::array<double, bins> shares{};

 private:
  struct Half {
    /// Half a row of the whole's spread keeps it from closing in on one or two.
    Half(const Sums& own, const Sums& all, double width)
        : mass(std::max(own.mass, 1e-9)),
          mean(own.place / mass),
          variance(positive_part(own.square / mass - squared(mean)) / width + 0.5 / mass),
          constant(std::log(mass / all.mass) - width / 2 * std::log(variance)) {}

    /// The log of its weight and density, summed over some rows.
    [[nodiscard]] double fit(const Sums& rows) const {
      return rows.mass * constant - (rows.square - 2 * mean * rows.place + rows.mass * squared(mean)) / (2 * variance);
    }

    double mass;
    double mean;
    double variance;
    double constant;
  };

  double width_;
  Sums kept_;
  Sums moved_;
};

/// Looks for the best split of a component's weighted rows: the columns of z, whitened by it.
class GaussianSplit {
 public:
  /// Each half needs `fewest` rows. `widest` is one direction to try.
  GaussianSplit(const Matrix<double>& z, const RowVector<double>& weights, const RowVector<double>& widest,
                bool is_full, double fewest)
      : z_(z), weights_(weights), fewest_(fewest) {
    const Index d = z.rows();
    const RowVector<double> squares = squared_lengths(z);
    const RowVector<double> far_weights = weights.cwiseProduct(squares);
    try_along(widest);
    if (d > 1) {
      try_along(times_vector(z, far_weights));  // the skew, of a small group to one side
      // The least kurtosis is that of two equal groups, and the greatest that of a small far one (Pena, Prieto 2001).
      if (is_full) {
        const Matrix<double> axes = eigenpairs(multiply(scaled_columns(z, far_weights), z.transpose())).vectors;
        for (const Index j : {Index{0}, d - 1}) try_along(axes.col(j));
      } else {
        const Vector<double> fourths = times_vector(squares_of(squares_of(z)), weights);
        for (const Index j : {arg_min(fourths), arg_max(fourths)}) try_along(RowVector<double>::Unit(d, j));
      }
      // Fisher's discriminant of the best halves is a better direction.
      for (double before = 0; best.gain > std::max(1.1 * before, static_cast<double>(d) / 2);) {
        before = best.gain;
        try_along(times_vector(z, tabulate(z.cols(), [&](Index i) { return weights[i] * best.moved[i]; })));
      }
    }
    // Directions in which the rows are flat do not count.
    const double rank = far_weights.sum() / weights.sum();
    if (rank > flat) try_halves((squares / rank).cwiseSqrt(), 0, 3, RowVector<double>::Zero(z.cols()), squares, rank);
  }

  SplitPrice best;

 private:
  /// A whitened variance below this is mostly the floor's.
  static constexpr double flat = 0.1;

  void try_along(const RowVector<double>& direction) {
    const RowVector<double> places = multiply(RowVector<double>(direction.normalized()), z_);
    const RowVector<double> squares = places.cwiseAbs2();
    if (inner_product(squares, weights_) > flat * weights_.sum()) try_halves(places, -5, 5, places, squares, 1);
  }

  /// Rows are binned by their keys, between two bounds.
  void try_halves(const RowVector<double>& keys, double low, double high, const RowVector<double>& places,
                  const RowVector<double>& squares, double width) {
    const auto bin_of = [&, scale = BinnedHalves::bins / (high - low)](Index i) {
      return static_cast<Index>(std::clamp((keys[i] - low) * scale, 0.0, BinnedHalves::bins - 1.0));
    };
    std::array<BinnedHalves::Sums, BinnedHalves::bins> histogram;
    for (Index i = 0; i < keys.size(); ++i)
      histogram[bin_of(i)] = histogram[bin_of(i)].plus(weights_[i], {1, places[i], squares[i]});
    const BinnedHalves halves(histogram, width);
    const double chance = chance_gain(static_cast<double>(z_.rows() + 3), weights_.sum());
    const bool is_apart = halves.are_apart(z_.rows());
    if (!(std::pair(is_apart, halves.gain) > std::pair(best.is_apart, best.gain))) return;
    std::vector<double> moved(keys.size());
    for (Index i = 0; i < keys.size(); ++i) moved[i] = halves.shares[bin_of(i)];
    const double leaving = sum_over(keys.size(), [&](Index i) { return moved[i]; });
    const double smaller = std::min(leaving, static_cast<double>(keys.size()) - leaving);
    if (smaller < fewest_) return;
    // Neither a few outliers nor a skewed column comes near this.
    const bool is_plain = is_apart && halves.gain > chance && smaller >= 10 && halves.squared_distance() > 30;
    best = {0, halves.gain, halves.gain > chance, is_apart, is_plain, {}, std::move(moved)};
  }

  const Matrix<double>& z_;
  const RowVector<double>& weights_;
  double fewest_;
};

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/core/detail/quantile.hpp>
#include <latent/core/random.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/robust/detail/ellipsoid.hpp>
#include <vector>

namespace latent::detail {

/// The quantile of chi-squared that lies this many Gaussian deviations out (Wilson, Hilferty 1931).
inline double chi_squared_at(double deviations, Index freedom) {
  const double variance = 2 / (9 * static_cast<double>(freedom));
  return static_cast<double>(freedom) * std::pow(1 - variance + deviations * std::sqrt(variance), 3);
}

/// Each step takes the `size` rows nearest to the last ones' ellipsoid, which never makes it larger (Rousseeuw, Van
/// Driessen 1999).
inline Ellipsoid concentrate(const Workers& workers, const Matrix<double>& x, Ellipsoid fit, Index size, int steps) {
  for (int step = 0; step < steps; ++step)
    fit = Ellipsoid::of(workers, pick_rows(x, top_indices(-fit.distances(workers, x), size)));
  return fit;
}

/// The rows that a Gaussian could have brought, judged from the `size` rows of least covariance determinant that
/// concentration finds from many small starts.
inline std::vector<Index> near_tightest_ellipsoid(const Workers& workers, const Matrix<double>& x, Index size) {
  constexpr Index starts = 200;
  std::vector<Ellipsoid> fits(starts, Ellipsoid::of(workers, x));
  workers.for_each(starts, [&](Index s) {
    const Workers alone({.threads = 1});
    if (s > 0)
      fits[s] = Ellipsoid::of(alone, pick_rows(x, Random(workers.run().seed, s).subset(x.cols() + 1, x.rows())));
    fits[s] = concentrate(alone, x, fits[s], size, 3);
  });
  const auto by_volume = [](const Ellipsoid& a, const Ellipsoid& b) { return a.log_volume() < b.log_volume(); };
  Ellipsoid fit = concentrate(workers, x, *std::min_element(fits.begin(), fits.end(), by_volume), size, 20);
  // A trimmed ellipsoid is too small, most of all on few rows. So rows are let back in, in four rounds.
  const double reach = chi_squared_at(3.1, x.cols()) / chi_squared_at(0, x.cols()) *
                       (1 + 2 * static_cast<double>(x.cols()) / static_cast<double>(size));
  std::vector<Index> near;
  for (int round = 0; round < 4; ++round, fit = Ellipsoid::of(workers, pick_rows(x, near))) {
    const Vector<double> distances = fit.distances(workers, x);
    const std::vector<double> all(distances.begin(), distances.end());
    const double core_share = static_cast<double>(size - 1) / static_cast<double>(x.rows());
    const double limit = std::max(std::sqrt(reach) * median_of(all), quantile_of(all, core_share + 1e-9));
    near = all_indices(x.rows());
    std::erase_if(near, [&](Index i) { return distances[i] > limit; });
  }
  return near;
}

}  // namespace latent::detail

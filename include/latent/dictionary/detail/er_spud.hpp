#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/quantile.hpp>
#include <latent/dictionary/detail/candidates.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/whiten.hpp>
#include <span>

namespace latent::detail {

inline constexpr Index most_er_spud_dimensions = 128;

/// The unit w for which Y w is sparsest among those with <r, w> > 0, for white Y.
///
/// Reweighted least squares (Daubechies et al. 2010) nears the least |Y w|_1 with <r, w> = 1. Steeper weights then
/// make the small entries exactly zero.
inline Matrix<double> sparsest_combination(const Matrix<double>& y, const Matrix<double>& r) {
  constexpr int convex_steps = 20;
  constexpr int steps = 32;
  Matrix<double> w = r;
  Matrix<double> scaled(y.rows(), y.cols());
  for (int step = 0; step < steps; ++step) {
    const double power = step < convex_steps ? 0.5 : step < steps - 3 ? 1 : 2;
    const Matrix<double> sizes = multiply(y, w.transpose()).cwiseAbs();
    // Any smaller, and the weighted Gram matrix would be singular to rounding.
    const double floor =
        std::max(quantile_of({sizes.data(), sizes.data() + sizes.size()}, 1.0 / 3), 1e-6 * sizes.mean());
    for (Index i = 0; i < y.rows(); ++i) {
      const double weight = floor / std::max(sizes(i, 0), floor);
      scaled.row(i) = std::pow(weight, power) * y.row(i);
    }
    Matrix<double> normal = Matrix<double>::Zero(y.cols(), y.cols());
    add_product(normal, 1, scaled.transpose(), scaled);
    w = solve(normal, (step < convex_steps ? r : w).transpose()).transpose();
    normalize_rows(w);
  }
  return w;
}

/// For each row w, a measure of how sparse Y w is.
inline Vector<double> sparseness(const Matrix<double>& y, const Matrix<double>& w) {
  return -multiply(w, y.transpose()).cwiseAbs().cwiseSqrt().rowwise().sum();
}

/// Supports with a larger cosine than this do not meet by chance.
inline constexpr double tangled = 0.6;

/// The cosines between the supports of Y w, for different rows w.
inline Matrix<double> support_overlaps(const Matrix<double>& y, const Matrix<double>& w) {
  Matrix<double> supports = multiply(w, y.transpose());
  for (double& entry : std::span(supports.data(), supports.size())) entry = std::abs(entry) > 1e-4 ? 1 : 0;
  normalize_rows(supports);
  Matrix<double> overlaps = multiply(supports, supports.transpose());
  overlaps.diagonal().setZero();
  return overlaps;
}

/// A row that is a sum of two sparse ones shares its support with another. Looks for a sparser row between the two.
inline void untangle(const Workers& workers, const Matrix<double>& y, Index row, Matrix<double>& unmixing) {
  const Vector<double> overlaps = support_overlaps(y, unmixing).row(row);
  if (overlaps.maxCoeff() <= tangled) return;
  const Matrix<double> duals = solve(unmixing.transpose(), Matrix<double>::Identity(y.cols(), y.cols()));
  const Index partner = arg_max(overlaps);
  Matrix<double> tried = unmixing.row(row).replicate(4, 1);
  workers.for_each(3, [&](Index t) {
    const Matrix<double> w = sparsest_combination(y, duals.row(row) + static_cast<double>(t - 1) * duals.row(partner));
    if (std::abs(w.row(0).dot(duals.row(row))) > 0.1) tried.row(t) = w;  // or the rows would not be a basis
  });
  unmixing.row(row) = tried.row(arg_max(sparseness(y, tried)));
}

/// From unit signals: an atom for each dimension that they span, up to `most`.
inline Matrix<double> er_spud(const Workers& workers, const Matrix<double>& x, Index most, Index tries,
                              Report& report) {
  const Whitening<double> whitening = whiten_signals(workers, x, most);
  const Index d = whitening.values.size();
  const Matrix<double> y = product(workers, x, whitening.map);
  Matrix<double> unmixing = Matrix<double>::Identity(d, d);
  Matrix<double> unexplored = unmixing;  // projects on the complement of the rows found
  for (Index j = 0; j < d; ++j) {
    if (!workers.proceed({"start", j, d}, report)) return {0, x.cols()};
    Matrix<double> found(tries, d);
    workers.for_each(tries, [&](Index t) {
      Random random(workers.run().seed, j * tries + t);
      // The atom that a pair shares stands out in its sum. Of some sums, take the one that is least explained yet.
      const SignalPairs pairs = correlated_pairs(y, 2 * d / (d - j), random);
      Matrix<double> r = multiply(Matrix<double>(pairs.u + pairs.v), unexplored);
      found.row(t) = sparsest_combination(y, r.row(arg_max(normalize_rows(r))));
    });
    unmixing.row(j) = found.row(arg_max(sparseness(y, found)));
    Matrix<double> news = multiply(unmixing.row(j), unexplored);
    if (normalize_rows(news)[0] < 1e-6) {
      report.flag(FindingCode::no_structure, "the signals are not sparse in any basis that ER-SpUD can find");
      return {0, x.cols()};
    }
    add_product(unexplored, -1, news.transpose(), news);
  }
  for (Index step = 0; step < 3 * d; ++step) untangle(workers, y, step % d, unmixing);
  if (support_overlaps(y, unmixing).maxCoeff() > tangled) {
    report.flag(FindingCode::misfit,
                "two atoms are mostly used together: the signals are noisy or not sparse enough; "
                "take these atoms as a start for fit_dictionary");
  }
  Matrix<double> atoms = solve(unmixing.transpose(), whitening.inverse.transpose());
  normalize_rows(atoms);
  return atoms;
}

constexpr Index sample_for_er_spud(Index atom_count) { return 2000 + 50 * atom_count; }

inline void check_er_spud_size(Index dimension) {
  check_between("the dimension", dimension, 1, most_er_spud_dimensions, "the limit of ER-SpUD");
}

}  // namespace latent::detail

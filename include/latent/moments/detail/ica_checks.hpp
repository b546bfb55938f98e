#pragma once

#include <algorithm>
#include <cmath>
#include <latent/metrics/best_assignment.hpp>
#include <latent/moments/detail/orthogonal_ica.hpp>
#include <vector>

/// Tests of fitted sources. They use bounded scores, which heavy tails cannot sway as they do fourth moments.
namespace latent::detail {

/// How far the rows are from Gaussian along each white direction: 0 if they are, and negative if their tails are
/// heavier.
inline Vector<double> contrasts_of(const DenseReader& rows, const Whitening<double>& whitening,
                                   const Matrix<double>& u) {
  return column_dots(tanh_step(rows, whitening, u), u);
}

/// The sampling error of a very heavy-tailed source's cumulant can outweigh another source, and lead the oblique fit
/// astray. Then some source comes out plainly more Gaussian than in the rotation. With lighter tails that says nothing,
/// since nearly parallel sources leak into each other's filters.
inline bool are_as_pure(const DenseReader& rows, const Whitening<double>& whitening, const Cp& oblique,
                        const Cp& rotation) {
  constexpr double kept_share = 0.9;    // of a contrast; so much goes with an error of 13 degrees
  constexpr double least_cosine = 0.5;  // of two directions that stand for one source
  constexpr double heavy = 10;          // as an excess kurtosis; an exponential has 6
  if (rotation.weights.maxCoeff() < heavy) return true;
  const Vector<double> theirs = contrasts_of(rows, whitening, oblique.factors[0]);
  const Vector<double> plain = contrasts_of(rows, whitening, rotation.factors[0]);
  const Matrix<double> cosines = multiply(rotation.factors[0].transpose(), oblique.factors[0]).cwiseAbs();
  const std::vector<Index> partners = best_assignment(Matrix<double>(-cosines));
  const double error = 0.5 / std::sqrt(rows.sample_size());
  const double unexplained = oblique.report.residual * oblique.weights.norm();
  const auto is_worse = [&](Index j) {
    // A direction that the rotation lacks may be a source in deep noise, or the sampling error of a heavy-tailed one.
    if (cosines(j, partners[j]) < least_cosine && std::abs(oblique.weights[partners[j]]) < unexplained) return true;
    return std::abs(plain[j]) > error &&
           sign_of(plain[j]) * theirs[partners[j]] < kept_share * std::abs(plain[j]) - error;
  };
  return count_where(plain.size(), is_worse) == 0;
}

/// Whether sources that were fitted in the first k white coordinates are unrelated to the others, as they are if those
/// hold only noise or other sources.
inline bool are_apart_from_the_rest(const DenseReader& rows, const Whitening<double>& whitening,
                                    const Matrix<double>& u) {
  constexpr double score_variance = 0.08;  // of tanh y beyond its linear part; heavy tails have the most
  const Index k = u.cols();
  const Index others = whitening.map.cols() - k;
  Matrix<double> padded = Matrix<double>::Zero(k + others, k);
  padded.topRows(k) = u;
  const double statistic =
      rows.sample_size() * tanh_step(rows, whitening, padded).bottomRows(others).squaredNorm() / score_variance;
  const auto freedom = static_cast<double>(k * others);
  return statistic < freedom + 4 * std::sqrt(2 * freedom);
}

}  // namespace latent::detail

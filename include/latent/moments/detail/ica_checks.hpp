#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/metrics/best_assignment.hpp>
#include <latent/moments/detail/orthogonal_ica.hpp>
#include <latent/moments/fit_ica.hpp>
#include <numbers>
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

/// Uncorrelated sources that are large at the same times depend on each other. If the pair that does so most is as far
/// from Gaussian once it is turned by 45 degrees, then only its plane is determined.
inline void judge_dependence(const DenseReader& rows, IcaModel<double>& model) {
  constexpr double notable = 0.1;     // correlation
  constexpr double same_share = 0.8;  // of a contrast; independent sources keep about half
  const Index k = model.unmixing.rows();
  if (k < 2) return;
  const Matrix<double> covariance =
      as_square(sample_moment(rows, [&](const Matrix<double>& x) { return multiply(model.unmixing, x); }, k, 2));
  const Matrix<double> filters = scaled_rows(model.unmixing, entrywise(diagonal_of(covariance), inverse_root));
  const auto sizes = [&](const Matrix<double>& x) {
    Matrix<double> scores = multiply(filters, x);
    apply_tanh(scores);
    multiply_entries(scores, scores);
    return with_ones_on_top(scores);
  };
  const Matrix<double> moments = as_square(sample_moment(rows, sizes, k + 1, 2));
  const auto shared = [&](Index i, Index j) { return moments(1 + i, 1 + j) - moments(0, 1 + i) * moments(0, 1 + j); };
  const Vector<double> correlations = tabulate(k * k, [&](Index pair) {
    const Index i = pair / k;
    const Index j = pair % k;
    // The size of a flag with two equally likely values never changes.
    return i < j ? std::abs(shared(i, j)) / std::sqrt((shared(i, i) + 1e-3) * (shared(j, j) + 1e-3)) : 0;
  });
  const Index worst = arg_max(correlations);
  if (!(correlations[worst] > std::max(notable, 5 / std::sqrt(rows.sample_size())))) return;
  const Index first = worst / k;
  const Index second = worst % k;
  constexpr double half = std::numbers::sqrt2 / 2;
  const Vector<double> contrasts = contrasts_of(rows, {.map = pick_rows(filters, {first, second}).transpose()},
                                                Matrix<double>{{1, 0, half, half}, {0, 1, half, -half}})
                                       .cwiseAbs();
  IcaReport& report = model.report;
  Finding& finding =
      correlations[worst] > 2 * notable && contrasts.tail(2).sum() > same_share * contrasts.head(2).sum()
          ? report.flag(FindingCode::not_unique, "sources ", first, " and ", second,
                        " depend on each other, and any turn of the two fits as well; only their plane is determined")
          : report.note(FindingCode::misfit, "sources ", first, " and ", second,
                        " are not quite independent: their sizes have a correlation of ", correlations[worst]);
  finding.components = {first, second};
}

}  // namespace latent::detail

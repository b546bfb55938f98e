#pragma once

#include <array>
#include <cmath>
#include <latent/linalg/solve.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/trees/sites.hpp>

namespace latent::detail {

/// -log |det P| / k for a k x k joint distribution P scaled by the roots of its marginals. On any Markov tree it adds
/// up along paths (Steel 1994; Lake 1994), and for simple models it is the expected changes at a site.
inline double log_det_distance(const Matrix<double>& joint) {
  const Vector<double> rows = joint.rowwise().sum().cwiseMax(1e-300).cwiseSqrt().cwiseInverse();
  const Vector<double> cols = joint.colwise().sum().cwiseMax(1e-300).cwiseSqrt().cwiseInverse();
  const Matrix<double> scaled = rows.asDiagonal() * joint * cols.asDiagonal();
  const Vector<double> squares = symmetric_eigen(multiply(scaled, scaled.transpose())).values;
  return std::max(0.0, -squares.cwiseMax(1e-14).array().log().mean() / 2);
}

/// Half a site on the diagonal keeps a state that one leaf lacks from making it infinitely far from all.
inline Matrix<double> smoothed_pairs(const SitePatterns& sites, Index a, Index b) {
  Matrix<double> table = sites.pair_counts(a, b);
  require(table.sum() > 0, "columns ", a, " and ", b,
          " (counting from 0) have no site at which both are known, but must");
  table.diagonal().array() += 0.5;
  return table;
}

inline Matrix<double> log_det_distances(const Workers& workers, const SitePatterns& sites) {
  Matrix<double> distances = Matrix<double>::Zero(sites.leaves(), sites.leaves());
  workers.for_each(sites.leaves(), [&](Index a) {
    for (Index b = 0; b < a; ++b) distances(a, b) = distances(b, a) = log_det_distance(smoothed_pairs(sites, a, b));
  });
  return distances;
}

/// d(a, c) + d(b, d) - d(a, b) - d(c, d) in standard errors, which is positive if an edge parts a and b from c and d.
/// The marginals cancel from it, and a site changes log |det P| by an entry of P's inverse.
inline double quartet_score(const SitePatterns& sites, const Matrix<double>& distances,
                            const std::array<Index, 4>& leaves) {
  const auto [a, b, c, d] = leaves;
  const Index k = sites.states();
  RowVector<double> influence = RowVector<double>::Zero(sites.size());
  double gap = 0;
  for (const auto& [x, y, sign] : {std::array<Index, 3>{a, c, 1}, {b, d, 1}, {a, b, -1}, {c, d, -1}}) {
    const Matrix<double> table = smoothed_pairs(sites, x, y);
    Matrix<double> effect = Matrix<double>::Zero(k + 1, k + 1);
    effect.topLeftCorner(k, k) =
        solve(table, Matrix<double>::Identity(k, k)).array() / static_cast<double>(k) - 1 / table.sum();
    for (Index p = 0; p < sites.size(); ++p)
      influence[p] += static_cast<double>(sign) * effect(sites.of(y)[p], sites.of(x)[p]);
    gap += static_cast<double>(sign) * distances(x, y);
  }
  return gap / std::max(std::sqrt(influence.cwiseAbs2().dot(sites.counts())), 1 / sites.counts().sum());
}

}  // namespace latent::detail

#pragma once

#include <array>
#include <cmath>
#include <latent/core/entrywise.hpp>
#include <latent/core/top_indices.hpp>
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
  table.diagonal().array() += 0.5;
  return table;
}

struct LeafDistances {
  Matrix<double> values;
  /// Whether two leaves have enough sites in common to say. The other values are inferred from those.
  Matrix<bool> is_measured;
};

/// For any c and e, d(a, b) + d(c, e) is at most the larger of the quartet's other sums, and is equal to it unless a
/// and b are on one side. So the least such bound among near leaves is the distance, if anything can tell.
inline double inferred_distance(const LeafDistances& known, Index a, Index b) {
  const Matrix<double>& d = known.values;
  const Vector<double> closeness = (known.is_measured.row(a).array() && known.is_measured.row(b).array())
                                       .select(-(d.row(a) + d.row(b)), -HUGE_VAL)
                                       .transpose();
  std::vector<Index> near = top_indices(closeness, 4);
  std::erase_if(near, [&](Index c) { return std::isinf(closeness[c]); });
  require(!near.empty(), "columns ", b, " and ", a,
          " (counting from 0) have few sites in common, and no third column overlaps both");
  double least = HUGE_VAL;
  for (const Index c : near) {
    for (const Index e : near) {
      if (known.is_measured(c, e)) least = std::min(least, std::max(d(a, c) + d(b, e), d(a, e) + d(b, c)) - d(c, e));
    }
  }
  return std::max(least, 0.0);
}

inline LeafDistances log_det_distances(const Workers& workers, const SitePatterns& sites) {
  const Index n = sites.leaves();
  Matrix<double> values = Matrix<double>::Zero(n, n);
  Matrix<double> shared = Matrix<double>::Zero(n, n);
  workers.for_each(n, [&](Index a) {
    for (Index b = 0; b < a; ++b) {
      const Matrix<double> table = smoothed_pairs(sites, a, b);
      values(a, b) = values(b, a) = log_det_distance(table);
      shared(a, b) = shared(b, a) = table.sum() - 0.5 * static_cast<double>(sites.states());
    }
  });
  const double enough = std::clamp(shared.maxCoeff() / 4, 0.5, 10 * std::pow(static_cast<double>(sites.states()), 2));
  LeafDistances distances{std::move(values), shared.array() >= enough};
  distances.is_measured.diagonal().setOnes();
  for (Index a = 0; a < n; ++a) {
    for (Index b = 0; b < a; ++b) {
      if (!distances.is_measured(a, b))
        distances.values(a, b) = distances.values(b, a) = inferred_distance(distances, a, b);
    }
  }
  return distances;
}

/// Whether a leaf has more in common with its nearest one than chance gives, by Pearson's test.
inline bool has_a_relative(const SitePatterns& sites, const LeafDistances& distances, Index leaf) {
  Vector<double> closeness = distances.is_measured.row(leaf).select(-distances.values.row(leaf), -HUGE_VAL).transpose();
  closeness[leaf] = -HUGE_VAL;
  const Matrix<double> table = sites.pair_counts(leaf, arg_max(closeness));
  const Matrix<double> expected =
      multiply(Matrix<double>(table.rowwise().sum()), Matrix<double>(table.colwise().sum())) /
      std::max(table.sum(), 1.0);
  const auto freedom = static_cast<double>((sites.states() - 1) * (sites.states() - 1));
  return ((table - expected).array().square() / expected.array().max(1e-9)).sum() >
         freedom + 6 * std::sqrt(freedom) + 12;
}

/// d(a, c) + d(b, d) - d(a, b) - d(c, d) in standard errors, which is positive if an edge parts a and b from c and d.
/// The marginals cancel from it, and a site changes log |det P| by an entry of P's inverse.
inline double quartet_score(const SitePatterns& sites, const LeafDistances& distances,
                            const std::array<Index, 4>& leaves) {
  const auto [a, b, c, d] = leaves;
  const Index k = sites.states();
  RowVector<double> influence = RowVector<double>::Zero(sites.size());
  double gap = 0;
  for (const auto& [x, y, sign] : {std::array<Index, 3>{a, c, 1}, {b, d, 1}, {a, b, -1}, {c, d, -1}}) {
    if (!distances.is_measured(x, y)) return 0;
    const Matrix<double> table = smoothed_pairs(sites, x, y);
    Matrix<double> effect = Matrix<double>::Zero(k + 1, k + 1);
    effect.topLeftCorner(k, k) =
        solve(table, Matrix<double>::Identity(k, k)).array() / static_cast<double>(k) - 1 / table.sum();
    for (Index p = 0; p < sites.size(); ++p)
      influence[p] += static_cast<double>(sign) * effect(sites.of(y)[p], sites.of(x)[p]);
    gap += static_cast<double>(sign) * distances.values(x, y);
  }
  return gap / std::max(std::sqrt(influence.cwiseAbs2().dot(sites.counts())), 1 / sites.counts().sum());
}

}  // namespace latent::detail

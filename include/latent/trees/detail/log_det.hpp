#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/trees/detail/sites.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

/// -log |det P| / k for a k x k joint distribution P scaled by the roots of its marginals. On any Markov tree it adds
/// up along paths (Steel 1994; Lake 1994), and for simple models it is the expected changes at a site.
inline double log_det_distance(const Matrix<double>& joint) {
  const auto scale = [](double marginal) { return inverse_root(std::max(marginal, 1e-300)); };
  const Matrix<double> scaled =
      scaled_columns(scaled_rows(joint, entrywise(row_sums(joint), scale)), entrywise(column_sums(joint), scale));
  const Vector<double> squares = eigenpairs(multiply(scaled, scaled.transpose())).values;
  const double log_square = sum_over(squares.size(), [&](Index i) { return std::log(std::max(squares[i], 1e-14)); });
  return positive_part(-log_square / static_cast<double>(2 * squares.size()));
}

/// Half a site on the diagonal keeps a state that one leaf lacks from making it infinitely far from all.
inline Matrix<double> smoothed_pairs(const SitePatterns& sites, Index a, Index b) {
  Matrix<double> table = sites.pair_counts(a, b);
  add_to_diagonal(table, 0.5);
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
  const Vector<double> closeness = tabulate(d.cols(), [&](Index c) {
    return known.is_measured(a, c) && known.is_measured(b, c) ? -d(a, c) - d(b, c) : -HUGE_VAL;
  });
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
  LeafDistances distances{std::move(values),
                          tabulate(n, n, [&](Index a, Index b) { return a == b || shared(a, b) >= enough; })};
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
  const Index nearest = arg_min(sites.leaves(), [&](Index other) {
    return other != leaf && distances.is_measured(leaf, other) ? distances.values(leaf, other) : HUGE_VAL;
  });
  const Matrix<double> table = sites.pair_counts(leaf, nearest);
  const Vector<double> rows = row_sums(table);
  const RowVector<double> cols = column_sums(table);
  const double total = std::max(table.sum(), 1.0);
  const Matrix<double> terms = tabulate(rows.size(), cols.size(), [&](Index s, Index t) {
    const double expected = rows[s] * cols[t] / total;
    return squared(table(s, t) - expected) / std::max(expected, 1e-9);
  });
  const auto freedom = static_cast<double>((sites.states() - 1) * (sites.states() - 1));
  return terms.sum() > freedom + 6 * std::sqrt(freedom) + 12;
}

/// The standard error of d(a, c) + d(b, d) - d(a, b) - d(c, d), which is positive if an edge parts a and b from c and
/// d. The marginals cancel from it, and a site changes log |det P| by an entry of P's inverse.
inline double quartet_error(const SitePatterns& sites, const LeafDistances& distances,
                            const std::array<Index, 4>& leaves) {
  const auto [a, b, c, d] = leaves;
  const Index k = sites.states();
  Vector<double> influence = Vector<double>::Zero(sites.size());
  for (const auto& [x, y, sign] : {std::array<Index, 3>{a, c, 1}, {b, d, 1}, {a, b, -1}, {c, d, -1}}) {
    if (!distances.is_measured(x, y)) return HUGE_VAL;
    const Matrix<double> table = smoothed_pairs(sites, x, y);
    const Matrix<double> inverse = solve(table, identity(k));
    const Matrix<double> effect = tabulate(k + 1, k + 1, [&, total = table.sum()](Index s, Index t) {
      return s < k && t < k ? inverse(s, t) / static_cast<double>(k) - 1 / total : 0;
    });
    for (Index p = 0; p < sites.size(); ++p)
      influence[p] += static_cast<double>(sign) * effect(sites.of(y)[p], sites.of(x)[p]);
  }
  const double variance = sum_over(sites.size(), [&](Index p) { return sites.counts()[p] * squared(influence[p]); });
  return std::max(std::sqrt(variance), 1 / sites.counts().sum());
}

}  // namespace latent::detail

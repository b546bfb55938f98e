#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <latent/core/detail/search.hpp>
#include <latent/linalg/detail/k_means.hpp>
#include <latent/moments/detail/mixture_moves.hpp>
#include <latent/moments/detail/sample_moments.hpp>
#include <optional>
#include <utility>
#include <vector>

/// A heuristic search among starts, on a subsample, for data on which no moment estimate proved itself.
namespace latent::detail {

/// The rows with each column at its typical size; as they are; and, for full covariances, white.
inline std::vector<Matrix<double>> k_means_spaces(const MixtureMoves& moves, const Matrix<double>& x, Index k) {
  constexpr Index most_dimensions = 100;
  const Regularizer& regularizer = moves.regularizer;
  if (x.cols() > std::max(most_dimensions, 4 * k)) return {multiply(x, principal_axes(moves.rows(), 2 * k).vectors)};
  if (regularizer.type == Covariance::spherical) return {x};
  // Unlike the variance, E[x^4] / E[x^2] does not shrink for a column that is seldom used.
  const Matrix<double> squares = squares_of(x);
  const RowVector<double> sizes = squared_lengths(squares).cwiseQuotient(squared_lengths(x) + regularizer.floor);
  std::vector<Matrix<double>> spaces{
      scaled_columns(x, entrywise<RowVector<double>>(sizes + regularizer.floor + 10 * regularizer.blur, inverse_root)),
      x};
  if (regularizer.type == Covariance::full)
    spaces.push_back(multiply(x, full_whitening(second_moment(moves.rows()), regularizer.variances).map));
  return spaces;
}

/// The best that these starts, k-means, and then splitting and merging lead to. A tie goes to the earlier start.
inline Clustering search_mixture(MixtureMoves& moves, const Subsample& sample, Index k,
                                 const std::vector<Mixture>& starts) {
  constexpr int k_means_runs = 3;
  const Workers& workers = moves.rows().workers();
  Random random(workers.run().seed);
  std::vector<Matrix<double>> partitions;
  for (const Matrix<double>& points : k_means_spaces(moves, sample.rows, k)) {
    const std::vector<Index> labels = KMeans(workers, points, sample.weights).best_labels(k, k_means_runs, random);
    partitions.push_back(tabulate(k, points.rows(), [&](Index j, Index i) { return labels[i] == j ? 1.0 : 0; }));
  }

  return split_and_merge(workers, moves, k, std::ssize(starts) + std::ssize(partitions), [&](Index i) {
    return i < std::ssize(starts)
               ? moves.from_shares(moves.evaluated(starts[i]).shares, starts[i].report.start)
               : moves.from_shares(std::move(partitions[i - std::ssize(starts)]), MixtureStart::k_means);
  });
}

/// Lifts most of the search's own blur while rows can still move.
inline Clustering sharpened(MixtureMoves& moves, Clustering seen, const Regularizer& fine) {
  constexpr double kept_share = 0.1;  // at each stage
  constexpr Index steps = 3;
  for (int stage = 0; stage < 2 && moves.regularizer.blur != fine.blur; ++stage) {
    moves.regularizer.blur = fine.blur + kept_share * (moves.regularizer.blur - fine.blur);
    seen = moves.refined(moves.from_shares(std::move(seen.shares), seen.mixture.report.start), steps);
  }
  return seen;
}

/// A small component beside a large one can swell with that one's tail, for next to no gain. So if one shares many of
/// its rows, each row is made to choose (Celeux, Govaert 1992), unless that loses more than chance could have gained.
inline Mixture trimmed(const MixtureMoves& moves, const Clustering& soft, const Regularizer& fine) {
  constexpr double pure = 0.9;  // of a component's rows, by their mean responsibility
  constexpr int choosing_steps = 5;
  constexpr double swollen_width = 3;  // times the usual variance; it then starts again from that
  const Vector<double> purities = row_dots(soft.shares, soft.shares).cwiseQuotient(row_sums(soft.shares));
  if (purities.minCoeff() > pure) return soft.mixture;
  const MixtureStart start = soft.mixture.report.start;
  Clustering hard{soft.mixture};
  const Matrix<double> pooled = pooled_covariance(soft.mixture);
  const CovarianceFactor usual(pooled, fine.dimension());
  for (Index j = 0; j < purities.size(); ++j) {
    Matrix<double>& own = hard.mixture.covariances[j];
    const double width = usual.whitened_trace(own) / static_cast<double>(fine.dimension());
    if (purities[j] < pure && width > swollen_width) own = pooled;
  }
  for (int step = 0; step < choosing_steps; ++step) {
    hard = moves.evaluated(hard.mixture);
    hard = moves.from_shares(entrywise(hard.shares, [](double share) { return share > 0.5 ? 1.0 : 0; }), start);
  }
  if (row_sums(hard.shares).minCoeff() == 0) return soft.mixture;
  const DenseReader& rows = moves.rows();
  const auto settled = [&](const Mixture& mixture) { return em(rows, fine, mixture, 25, 0.05, "search"); };
  const Mixture swollen = settled(soft.mixture);
  const Mixture lean = settled(moves.fitted_to(hard.shares, start));
  const double loss = (swollen.report.log_likelihood - lean.report.log_likelihood) * rows.total_weight();
  return loss < parameter_count(fine.type, 1, rows.cols()) ? lean : swollen;
}

}  // namespace latent::detail

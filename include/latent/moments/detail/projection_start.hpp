#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/moments/detail/gaussian_mixture.hpp>
#include <latent/moments/detail/pearson.hpp>
#include <latent/moments/detail/sample_moments.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <latent/moments/pearson_root.hpp>
#include <optional>
#include <utility>
#include <vector>

/// Kalai, Moitra and Valiant's (2010) reduction of two Gaussians in d dimensions to Pearson's problem.
///
/// Along a direction v the components have means m . v and variances v' S v. Directions close to one another give roots
/// close to one another, so they can be paired, and their first and second differences are m and S.
namespace latent::detail {

inline constexpr Index max_projection_dimension = 60;
inline constexpr double projection_step = 1e-3;

/// The white direction along which the rows look least Gaussian, by a random search that narrows. The paper takes any
/// random one, along which the components may barely differ.
inline RowVector<double> telling_direction(const DenseReader& rows, const Whitening<double>& whitening,
                                           Random& random) {
  const Index d = whitening.map.cols();
  RowVector<double> best = tabulate(d, [](Index j) { return j == 0 ? 1.0 : 0; });
  for (int round = 0; round < (d == 1 ? 0 : 12); ++round) {
    const double reach = std::pow(0.7, round) * 4 / std::sqrt(d);
    const Matrix<double> steps = random.normal_matrix(4 * d + 16, d);
    Matrix<double> tries =
        tabulate(steps.rows(), d, [&](Index i, Index j) { return best[j] + (i > 0 ? reach * steps(i, j) : 0); });
    normalize_rows(tries);
    const auto cumulants = projected_cumulants(rows, multiply(tries, whitening.map.transpose()));
    best = tries.row(arg_min(tries.rows(), [&](Index i) {
      return -squared(cumulants[i].first.k3) / 6 - squared(cumulants[i].first.k4) / 24;
    }));
  }
  return best;
}

/// The root that continues `base`, in the projection's own units.
inline std::optional<PearsonRoot> continued_root(const Cumulants& cumulants, double variance, const PearsonRoot& base) {
  std::optional<PearsonRoot> root = equal_means_root(cumulants);
  if (base.means[0] != base.means[1]) {
    const std::vector<PearsonRoot> roots = unequal_means_roots(cumulants);
    const auto nearest = std::ranges::min_element(roots, {}, [&](const PearsonRoot& other) {
      return std::abs(other.means[0] - base.means[0]) + std::abs(other.means[1] - base.means[1]);
    });
    root = nearest == roots.end() ? std::nullopt : std::optional(*nearest);
  }
  if (!root || std::abs(root->weights[0] - base.weights[0]) > 0.1) return std::nullopt;
  for (double& mean : root->means) mean *= std::sqrt(variance);
  for (double& deviation : root->deviations) deviation *= std::sqrt(variance);
  return root;
}

/// The mixture that continues one root of the base direction, if it can be followed to all the directions around.
inline std::optional<Mixture> mixture_through(const PearsonRoot& base,
                                              const std::vector<std::pair<Cumulants, double>>& cumulants,
                                              const Whitening<double>& whitening) {
  constexpr double step = projection_step;
  const Index d = whitening.map.cols();
  std::vector<PearsonRoot> roots;
  for (const auto& [own, variance] : cumulants) {
    const std::optional<PearsonRoot> root = continued_root(own, variance, base);
    if (!root) return std::nullopt;
    roots.push_back(*root);
  }

  Mixture mixture{Vector<double>{{roots[0].weights[0], roots[0].weights[1]}},
                  Matrix<double>(2, d),
                  {},
                  {{}, MixtureStart::projections}};
  for (const int c : {0, 1}) {
    const auto variance = [&](Index i, Index j) { return std::pow(roots[pair_place(i, j)].deviations[c], 2); };
    Matrix<double> white(d, d);
    for (Index i = 1; i <= d; ++i) {
      mixture.means(c, i - 1) = (roots[pair_place(i, 0)].means[c] - roots[0].means[c]) / step;
      for (Index j = 1; j <= d; ++j)
        white(i - 1, j - 1) = (variance(i, j) - variance(i, 0) - variance(j, 0) + variance(0, 0)) / (2 * step * step);
    }
    mixture.covariances.push_back(multiply(multiply(whitening.inverse, white), whitening.inverse.transpose()));
  }
  mixture.means = multiply(mixture.means, whitening.inverse.transpose());
  return mixture;
}

/// Estimates for centred rows, from each root along the most telling direction and some near it: where two roots almost
/// meet, both are very noisy. There may be none, and a covariance may come out indefinite.
inline std::vector<Mixture> projection_starts(const DenseReader& rows, const Whitening<double>& whitening) {
  const Index d = whitening.map.cols();
  std::vector<Mixture> starts;
  if (d == 0) return starts;
  Random random(rows.workers().run().seed);
  const RowVector<double> telling = telling_direction(rows, whitening, random);
  for (int turn = 0; turn < (d == 1 ? 1 : 6); ++turn) {
    const RowVector<double> base = telling + 0.12 * turn * random.normal_matrix(1, d).normalized();
    // Row pair_place(i, j) steps along axes i - 1 and j - 1, where -1 is no step.
    Matrix<double> directions = base.normalized().replicate(pair_place(d + 1, 0), 1);
    for (Index i = 1; i <= d; ++i) {
      for (Index j = 0; j <= d; ++j) directions(pair_place(i, j), i - 1) += (i == j ? 2 : 1) * projection_step;
    }
    const auto cumulants = projected_cumulants(rows, multiply(directions, whitening.map.transpose()));
    for (const PearsonRoot& root : pearson_roots(cumulants[0].first, rows.sample_size())) {
      if (auto start = mixture_through(root, cumulants, whitening)) starts.push_back(std::move(*start));
    }
  }
  return starts;
}

}  // namespace latent::detail

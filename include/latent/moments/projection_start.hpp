#pragma once

#include <cmath>
#include <latent/core/random.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <latent/moments/pearson.hpp>
#include <latent/moments/sample_moments.hpp>
#include <optional>

/// Kalai, Moitra and Valiant's (2010) reduction of two Gaussians in d dimensions to Pearson's problem.
///
/// Along a direction v the components have means m . v and variances v' S v. Directions close to one another give roots
/// close to one another, so they can be paired, and their first and second differences are m and S.
namespace latent::detail {

inline constexpr Index max_projection_dimension = 60;

/// The white direction along which the rows look least Gaussian, by a random search that narrows. The paper takes any
/// random one, along which the components may barely differ.
inline RowVector<double> telling_direction(const RowPasses& rows, const Sphering& sphering, Random& random) {
  const Index d = sphering.rank();
  RowVector<double> best = RowVector<double>::Unit(d, 0);
  for (int round = 0; round < (d == 1 ? 0 : 12); ++round) {
    Matrix<double> tries = std::pow(0.7, round) * 4 / std::sqrt(d) * random.normal_matrix(4 * d + 16, d);
    tries.row(0).setZero();
    tries.rowwise() += best;
    tries.rowwise().normalize();
    const auto cumulants = projected_cumulants(rows, multiply(tries, sphering.map.transpose()));
    const auto distance_from_gaussian = [](const auto& c) {
      return c.first.k3 * c.first.k3 / 6 + c.first.k4 * c.first.k4 / 24;
    };
    best = tries.row(std::ranges::max_element(cumulants, {}, distance_from_gaussian) - cumulants.begin());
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

/// For centred rows. There is none if Pearson's problem has no root there. A covariance may come out indefinite.
inline std::optional<Mixture> projection_start(const RowPasses& rows, const Sphering& sphering, Random& random) {
  constexpr double step = 1e-3;
  const Index d = sphering.rank();
  // Row pair_place(i, j) steps along axes i - 1 and j - 1, where -1 is no step.
  Matrix<double> directions = telling_direction(rows, sphering, random).replicate(pair_place(d + 1, 0), 1);
  for (Index i = 1; i <= d; ++i) {
    for (Index j = 0; j <= d; ++j) directions(pair_place(i, j), i - 1) += i == j ? 2 * step : step;
  }
  const auto cumulants = projected_cumulants(rows, multiply(directions, sphering.map.transpose()));
  const std::vector<PearsonRoot> candidates = pearson_roots(cumulants[0].first, rows.sample_size());
  if (candidates.empty()) return std::nullopt;
  std::vector<PearsonRoot> roots;
  for (const auto& [own, variance] : cumulants) {
    const std::optional<PearsonRoot> root = continued_root(own, variance, candidates[0]);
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
    mixture.covariances.push_back(multiply(multiply(sphering.inverse, white), sphering.inverse.transpose()));
  }
  mixture.means = multiply(mixture.means, sphering.inverse.transpose());
  return mixture;
}

}  // namespace latent::detail

#pragma once

#include <latent/core/random.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/orthonormalize.hpp>
#include <latent/metrics.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <latent/moments/hmm.hpp>
#include <numbers>

/// Planted models, and the worst component's error once they are matched.
namespace latent {

/// Means on a sphere, and weights that fall tenfold. Deviations are 1, or uniform in (0.5, 1.5) if diagonal.
inline GaussianMixture<double> separated_mixture(Covariance type, Index d, Index k, std::int64_t seed,
                                                 double radius = 5) {
  Random random(seed, -7);
  GaussianMixture<double> model{Eigen::ArrayXd::LinSpaced(k, std::log(10), 0).exp(),
                                radius * random.normal_matrix(k, d).rowwise().normalized()};
  model.weights /= model.weights.sum();
  for (Index j = 0; j < k; ++j) {
    Matrix<double>& c = model.covariances.emplace_back(Matrix<double>::Ones(1, type == Covariance::spherical ? 1 : d));
    if (type != Covariance::spherical)
      std::generate_n(c.data(), d, [&] { return std::pow(0.5 + random.uniform(), 2); });
  }
  return model;
}

/// Equal means and weights; covariances are random rotations of variances from 0.5 to 2.
inline GaussianMixture<double> concentric_mixture(Index d, Index k, std::int64_t seed) {
  Random random(seed, -7);
  GaussianMixture<double> model{Vector<double>::Constant(k, 1.0 / static_cast<double>(k)), Matrix<double>::Zero(k, d)};
  const Vector<double> deviations = Eigen::ArrayXd::LinSpaced(d, -0.5 * std::log(2), 0.5 * std::log(2)).exp();
  for (Index j = 0; j < k; ++j) {
    const Matrix<double> axes = orthonormalize(Workers(), random.normal_matrix(d, d)) * deviations.asDiagonal();
    model.covariances.push_back(detail::multiply(axes, axes.transpose()));
  }
  return model;
}

/// Transitions are 0.6 of a permutation and 0.4 of Dirichlet(1) rows, and emissions Dirichlet(0.3).
inline Hmm planted_hmm(Index k, Index alphabet, std::int64_t seed) {
  Random random(seed, -7);
  Hmm model{Vector<double>::Constant(k, 1.0 / static_cast<double>(k)), Matrix<double>::Identity(k, k),
            Matrix<double>(k, alphabet)};
  for (Index j = 1; j < k; ++j) model.transitions.row(j).swap(model.transitions.row(random.below(j + 1)));
  for (Index j = 0; j < k; ++j) {
    model.transitions.row(j) = 0.6 * model.transitions.row(j) + 0.4 * random.dirichlet(k, 1);
    model.emissions.row(j) = random.dirichlet(alphabet, 0.3);
  }
  return model;
}

inline double worst_matched(Index k, const std::function<double(Index, Index)>& distance) {
  Matrix<double> distances(k, k);
  for (Index i = 0; i < k * k; ++i) distances(i / k, i % k) = distance(i / k, i % k);
  double worst = 0;
  for (Index i = 0; const Index j : best_assignment(distances)) worst = std::max(worst, distances(i++, j));
  return worst;
}

inline double mean_error(const Matrix<double>& truth, const Matrix<double>& found) {
  return worst_matched(truth.rows(), [&](Index i, Index j) { return (truth.row(i) - found.row(j)).norm(); });
}

/// Relative, in Frobenius norm.
inline double covariance_error(const GaussianMixture<double>& truth, const GaussianMixture<double>& found) {
  return worst_matched(truth.weights.size(), [&](Index i, Index j) {
    return (truth.covariances[i] - found.covariances[j]).norm() / truth.covariances[i].norm();
  });
}

inline double direction_error(const Matrix<double>& truth, const Matrix<double>& found) {
  return match_components<double, double>({truth.transpose()}, {found.transpose()}).distances.maxCoeff();
}

/// In total variation: of the emissions, then the transitions.
inline std::pair<double, double> hmm_errors(const Hmm& truth, const Hmm& found) {
  const Matching matching = match_rows(truth.emissions, found.emissions, Distance::total_variation);
  const Matrix<double> transitions = found.transitions(matching.rows, matching.rows);
  return {matching.distances.maxCoeff(), (transitions - truth.transitions).cwiseAbs().rowwise().sum().maxCoeff() / 2};
}

inline std::vector<Index> likeliest(const Matrix<double>& shares) {
  std::vector<Index> labels;
  for (const auto& row : shares.rowwise()) row.maxCoeff(&labels.emplace_back());
  return labels;
}

}  // namespace latent

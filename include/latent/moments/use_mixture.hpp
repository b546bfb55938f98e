#pragma once

#include <cmath>
#include <latent/core/random.hpp>
#include <latent/core/row_passes.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <vector>

namespace latent {
namespace detail {

/// Calls visit(block, responsibilities, log-likelihoods) on all rows.
template <Real S, class Visit>
void evaluate_mixture(const GaussianMixture<S>& model, RowPasses& rows, const Visit& visit) {
  Mixture mixture = checked_mixture(model);
  check_columns("X", rows.cols(), "the means", mixture.means.cols());
  rows.set_origin(multiply(mixture.weights.transpose(), mixture.means));
  mixture.means.rowwise() -= rows.origin();
  const Densities densities(mixture);
  rows.for_each([&](const RowBlock& block) {
    check_block("X", block.x.transpose(), Sign::any, block.first);
    Matrix<double> joints = densities.log_joints_at(block.x);
    const RowVector<double> log_likelihoods = softmax(joints);
    require(log_likelihoods.allFinite(), "a row of X is so far from the means that its distance overflows");
    visit(block, joints, log_likelihoods);
  });
}

}  // namespace detail

/// P(component | row), n x k.
template <Real S, DenseData Data>
Matrix<S> responsibilities(const GaussianMixture<S>& model, const Data& x, const Run& run = {}) {
  return detail::with_workers(team_of(x), run, [&](const Workers& workers) {
    detail::RowPasses rows(workers, x);
    Matrix<S> result(rows.rows(), model.weights.size());
    detail::evaluate_mixture(
        model, rows, [&](const detail::RowBlock& block, const Matrix<double>& shares, const RowVector<double>&) {
          result.middleRows(block.first, shares.cols()) = shares.transpose().cast<S>();
        });
    return result;
  });
}

/// The logarithm of the mixture's density at each row.
template <Real S, DenseData Data>
Vector<double> row_log_likelihoods(const GaussianMixture<S>& model, const Data& x, const Run& run = {}) {
  return detail::with_workers(team_of(x), run, [&](const Workers& workers) {
    detail::RowPasses rows(workers, x);
    Vector<double> result(rows.rows());
    detail::evaluate_mixture(model, rows,
                             [&](const detail::RowBlock& block, const Matrix<double>&, const RowVector<double>& logs) {
                               result.segment(block.first, logs.size()) = logs;
                             });
    return result;
  });
}

/// Their sum. A row's weight is the number of times that it counts; if `weights` is empty, once.
template <Real S, DenseData Data>
double log_likelihood(const GaussianMixture<S>& model, const Data& x, const Vector<double>& weights = {},
                      const Run& run = {}) {
  return detail::with_workers(team_of(x), run, [&](const Workers& workers) {
    const detail::RowPasses checked(workers, x, weights);
    const Vector<double> logs = row_log_likelihoods(model, x, workers.run());
    return team_of(x).total(weights.size() == 0 ? logs.sum() : logs.dot(weights));
  });
}

/// Schwarz's criterion, parameters x log(rows) - 2 log-likelihood. Lower is better.
template <Real S, DenseData Data>
double bic(const GaussianMixture<S>& model, const Data& x, const Vector<double>& weights = {}, const Run& run = {}) {
  const double fit = log_likelihood(model, x, weights, run);
  const double count = team_of(x).total(weights.size() == 0 ? static_cast<double>(x.rows()) : weights.sum());
  detail::require(count > 0, "X has no rows of positive weight, but must have some");
  const Covariance type = detail::type_of(model.covariances[0].template cast<double>());
  return detail::parameter_count(type, model.means.rows(), model.means.cols()) * std::log(count) - 2 * fit;
}

template <Real S>
struct MixtureSample {
  Matrix<S> rows = {};
  /// The component that each row came from.
  std::vector<Index> labels = {};
};

/// Draws n rows. A longer sample with the same seed begins with the same rows.
template <Real S>
MixtureSample<S> sample(const GaussianMixture<S>& model, Index n, const Run& run = {}) {
  const Workers workers(run);
  const detail::Mixture mixture = detail::checked_mixture(model);
  detail::check_at_least("n", n, Index{0});
  const Index d = mixture.means.cols();
  std::vector<Matrix<double>> shapers;  // a row of standard normals times one has the component's covariance
  shapers.reserve(mixture.covariances.size());
  for (const Matrix<double>& c : mixture.covariances) {
    shapers.push_back(c.rows() > 1 ? detail::multiply(detail::inverse_cholesky(c), c)
                                   : Matrix<double>(detail::variances_of(c, d).cwiseSqrt()));
  }
  MixtureSample<S> drawn{Matrix<S>(n, d), std::vector<Index>(n)};
  workers.for_blocks(n, 256, [&](Range rows) {
    Random random(workers.run().seed, rows.begin);
    for (Index i = rows.begin; i < rows.end; ++i) {
      const Index j = drawn.labels[i] = random.choose(mixture.weights);
      const Matrix<double> z = random.normal_matrix(1, d);
      const Matrix<double> offset =
          shapers[j].rows() > 1 ? Matrix<double>(z.lazyProduct(shapers[j])) : z.cwiseProduct(shapers[j]);
      drawn.rows.row(i) = (mixture.means.row(j) + offset).cast<S>();
    }
  });
  return drawn;
}

}  // namespace latent

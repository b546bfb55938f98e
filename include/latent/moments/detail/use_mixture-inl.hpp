#pragma once

#include <cmath>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/moments/detail/gaussian_mixture.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <latent/moments/use_mixture.hpp>
#include <vector>

namespace latent {

namespace detail {

/// Calls visit(block, responsibilities, log-likelihoods) on all rows.
template <Real S, class Visit>
void evaluate_mixture(const GaussianMixture<S>& model, DenseReader& rows, const Visit& visit) {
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

template <Real S>
MixtureSample<S> sample(const GaussianMixture<S>& model, Index n, const Run& run) {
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
LATENT_INSTANTIATE_OVERLOAD(sample, MixtureSample<S>(const GaussianMixture<S>&, Index, const Run&));

namespace detail::erased {

template <Real S>
Matrix<S> responsibilities(const GaussianMixture<S>& model, const DenseSource& x, const Run& run) {
  return with_workers(x.team(), run, [&](const Workers& workers) {
    DenseReader rows(workers, x);
    Matrix<S> result(rows.rows(), model.weights.size());
    evaluate_mixture(model, rows, [&](const RowBlock& block, const Matrix<double>& shares, const RowVector<double>&) {
      result.middleRows(block.first, shares.cols()) = shares.transpose().cast<S>();
    });
    return result;
  });
}
LATENT_INSTANTIATE(responsibilities);

template <Real S>
Vector<double> row_log_likelihoods(const GaussianMixture<S>& model, const DenseSource& x, const Run& run) {
  return with_workers(x.team(), run, [&](const Workers& workers) {
    DenseReader rows(workers, x);
    Vector<double> result(rows.rows());
    evaluate_mixture(model, rows, [&](const RowBlock& block, const Matrix<double>&, const RowVector<double>& logs) {
      result.segment(block.first, logs.size()) = logs;
    });
    return result;
  });
}
LATENT_INSTANTIATE(row_log_likelihoods);

template <Real S>
double log_likelihood(const GaussianMixture<S>& model, const DenseSource& x, const Vector<double>& weights,
                      const Run& run) {
  return with_workers(x.team(), run, [&](const Workers& workers) {
    const DenseReader checked(workers, x, weights);
    const Vector<double> logs = row_log_likelihoods(model, x, workers.run());
    return x.team().total(weights.size() == 0 ? logs.sum() : logs.dot(weights));
  });
}
LATENT_INSTANTIATE(log_likelihood);

template <Real S>
double bic(const GaussianMixture<S>& model, const DenseSource& x, const Vector<double>& weights, const Run& run) {
  const double fit = log_likelihood(model, x, weights, run);
  const double count = x.team().total(weights.size() == 0 ? static_cast<double>(x.rows()) : weights.sum());
  require(count > 0, "X has no rows of positive weight, but must have some");
  const Covariance type = type_of(model.covariances[0].template cast<double>());
  return parameter_count(type, model.means.rows(), model.means.cols()) * std::log(count) - 2 * fit;
}
LATENT_INSTANTIATE(bic);

}  // namespace detail::erased
}  // namespace latent

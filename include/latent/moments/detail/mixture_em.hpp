#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <latent/linalg/detail/accelerate.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/spare_matrices.hpp>
#include <latent/linalg/detail/weighted_products.hpp>
#include <latent/moments/detail/gaussian_mixture.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <limits>
#include <string_view>
#include <utility>

namespace latent::detail {

/// What keeps a mixture's covariances positive definite.
struct Regularizer {
  Covariance type = Covariance::full;
  /// Of the data's columns, all positive.
  RowVector<double> variances = {};
  /// Added to each component's variances.
  RowVector<double> floor = {};
  /// And this share of themselves, which bounds the condition of a full covariance.
  double own_share = 0;
  /// The variances of noise that each row is taken to be spread by. Unlike a floor, it is paid for in the likelihood,
  /// so a component gains nothing by closing in on tied values.
  RowVector<double> blur = {};
  /// In the search, a component borrows from the others' shape until it has this many times the fewest rows that would
  /// do. Beyond that it would only hide thin ones.
  double plenty = 8;

  [[nodiscard]] Index dimension() const { return floor.size(); }

  /// Whether some variance is well below what EM adds, where the likelihood has no bound.
  [[nodiscard]] bool is_too_narrow(const Matrix<double>& covariance) const {
    const Matrix<double> least =
        as_type(type == Covariance::full ? Covariance::diagonal : type, floor + blur, dimension());
    const RowVector<double> own = variances_of(covariance, least.cols());
    return count_where(own.size(), [&](Index i) { return !(own[i] >= 0.999 * least(0, i)); }) > 0;
  }

  /// A component's sums are a row: of its responsibilities r, of r x, and of r x x' as far as the type needs it.
  [[nodiscard]] Index width() const {
    const Index d = dimension();
    return 1 + d + (type == Covariance::full ? d * d : type == Covariance::diagonal ? d : 1);
  }
};

/// Adds to one full component's sums from the rows that have a share in it. In many dimensions, few do.
inline void add_members(const Matrix<double>& by_row, const double* shares, const RowVector<double>& weights,
                        double* sums) {
  constexpr double negligible = 1e-20;
  const Index d = by_row.cols();
  Matrix<double> members = scratch_matrix(by_row.rows(), d);
  Index count = 0;
  for (Index i = 0; i < by_row.rows(); ++i) {
    if (!(shares[i] > negligible)) continue;
    const double share = shares[i] * weights[i];
    sums[0] += share;
    add_scaled(share, row_of(by_row, i), sums + 1, d);
    set_scaled(std::sqrt(share), row_of(by_row, i), row_of(members, count++), d);
  }
  const Strided<const double> rows = strided<const double>(members).corner(0, 0, count, d);
  gemm<double>({sums + 1 + d, d, d, d, 1}, {}, rows.transposed(), rows, Part::lower);
  recycle(members);
}

/// Adds a block to the first rows of `sums`, given each component's responsibilities for it, which it uses up.
inline void add_to_sums(Covariance type, const RowBlock& block, Matrix<double>& shares, Matrix<double>& sums) {
  const Matrix<double>& x = block.x;
  const Index d = x.rows();
  const Index k = shares.rows();
  if (type == Covariance::full && d > 16) {
    Matrix<double> by_row = scratch_matrix(x.cols(), d);
    by_row = x.transpose();
    for (Index j = 0; j < k; ++j) add_members(by_row, row_of(shares, j), block.weights, row_of(sums, j));
    return recycle(by_row);
  }
  const auto add_at = [&](Index column, const Matrix<double>& features) {
    add_weighted_products(strided<double>(sums).corner(0, column, k, features.rows()), shares, block.weights.data(),
                          features);
  };
  for (Index j = 0; j < k; ++j) sums(j, 0) += dot(row_of(shares, j), block.weights.data(), x.cols());
  add_at(1, x);
  if (type == Covariance::spherical) return add_at(1 + d, squared_lengths(x));
  if (type == Covariance::diagonal) {
    Matrix<double> squares = squares_of(x);
    add_at(1 + d, squares);
    return recycle(squares);
  }
  shares = scaled_columns(std::move(shares), block.weights);
  for (Index j = 0; j < k; ++j)
    add_weighted_products({&sums(j, 1 + d), d, d, d, 1}, x, row_of(shares, j), x, Part::lower);
}

/// EM's M-step, from sums that were divided by the rows' total weight. An empty component becomes a faint, broad one.
inline Mixture maximize(const Regularizer& regularizer, const Matrix<double>& sums) {
  constexpr double faint = 1e-30;
  const Index d = regularizer.dimension();
  Mixture mixture{Vector<double>(sums.rows()), Matrix<double>(sums.rows(), d)};
  for (Index j = 0; j < sums.rows(); ++j) {
    const double mass = mixture.weights[j] = sums(j, 0) + faint;
    for (Index i = 0; i < d; ++i) mixture.means(j, i) = sums(j, 1 + i) / mass;
    const auto mean = [&](Index i) { return mixture.means(j, i); };
    const auto square = [&](Index place) { return sums(j, 1 + d + place) / mass; };
    const auto padding = [&](Index i) {
      return regularizer.floor[i] + regularizer.blur[i] + faint / mass * regularizer.variances[i];
    };
    if (regularizer.type == Covariance::full) {
      Matrix<double>& c = mixture.covariances.emplace_back(d, d);
      for (Index i = 0; i < d; ++i) {
        for (Index l = 0; l <= i; ++l) c(i, l) = c(l, i) = square(i * d + l) - mean(i) * mean(l);
        // The last term outweighs the rounding errors of the subtraction.
        c(i, i) += padding(i) + regularizer.own_share * c(i, i) + 1e-14 * square(i * d + i);
      }
    } else if (regularizer.type == Covariance::diagonal) {
      mixture.covariances.push_back(
          tabulate(1, d, [&](Index, Index i) { return positive_part(square(i) - squared(mean(i))) + padding(i); }));
    } else {
      const auto columns = static_cast<double>(d);
      const double own = (square(0) - sum_over(d, [&](Index i) { return squared(mean(i)); })) / columns;
      mixture.covariances.emplace_back(1, 1)(0, 0) = positive_part(own) + sum_over(d, padding) / columns;
    }
  }
  mixture.weights /= mixture.weights.sum();
  return mixture;
}

/// Sums for each component, and the mean log-likelihood.
struct Expectation {
  Matrix<double> sums = {};
  double log_likelihood = 0;
};

/// EM's E-step, in one pass, from a function that gives a block's log joints.
inline Expectation expect(const DenseReader& rows, const Regularizer& regularizer, Index k,
                          const std::function<Matrix<double>(const RowBlock&)>& log_joints) {
  const Matrix<double> sums = rows.mean(k + 1, regularizer.width(), [&](const RowBlock& block, Matrix<double>& sum) {
    Matrix<double> shares = log_joints(block);
    sum(k, 0) += inner_product(softmax(shares), block.weights);
    add_to_sums(regularizer.type, block, shares, sum);
    recycle(shares);
  });
  return {sums.topRows(k), sums(k, 0)};
}

inline Expectation expect(const DenseReader& rows, const Regularizer& regularizer, const Densities& densities,
                          Index k) {
  return expect(rows, regularizer, k, [&](const RowBlock& block) { return densities.log_joints_at(block.x); });
}

/// With its log-likelihood in the report.
inline Mixture scored(const DenseReader& rows, const Regularizer& regularizer, Mixture mixture) {
  mixture.report.log_likelihood = expect(rows, regularizer, Densities(mixture), mixture.weights.size()).log_likelihood;
  return mixture;
}

/// KL(next | current) of the joint of component and row: what an EM step to `next` gains at least, for each row.
inline double divergence(const Mixture& next, const Mixture& current, const Densities& densities) {
  const Index d = next.means.cols();
  double sum = 0;
  for (Index j = 0; j < next.weights.size(); ++j) {
    const CovarianceFactor& factor = densities.factor(j);
    const double gaussians = factor.whitened_trace(next.covariances[j]) - static_cast<double>(d) +
                             factor.squared_distance(next.means.row(j) - current.means.row(j)) +
                             factor.log_determinant - CovarianceFactor(next.covariances[j], d).log_determinant;
    sum += next.weights[j] * (gaussians / 2 + std::log(next.weights[j] / std::max(current.weights[j], 1e-300)));
  }
  return sum;
}

/// Writes mixtures as points for extrapolation, in the data's own units. Roots of the weights can take any sign.
class MixturePoints {
 public:
  MixturePoints(const Regularizer& regularizer, const Mixture& like) : like_(like), units_(regularizer.width()) {
    const Index d = regularizer.dimension();
    const RowVector<double> variances = as_type(
        regularizer.type == Covariance::spherical ? regularizer.type : Covariance::diagonal, regularizer.variances, d);
    const RowVector<double> deviations = variances_of(variances, d).cwiseSqrt();
    const Matrix<double> squares =
        regularizer.type == Covariance::full ? multiply(deviations.transpose(), deviations) : Matrix<double>(variances);
    units_[0] = 1;
    std::copy_n(squares.data(), squares.size(), std::copy_n(deviations.data(), d, &units_[1]));
  }

  [[nodiscard]] Vector<double> point(const Mixture& mixture) const {
    Vector<double> x(mixture.weights.size() * units_.size());
    for (Index j = 0; j < mixture.weights.size(); ++j) {
      double* const own = &x[j * units_.size()];
      own[0] = std::sqrt(mixture.weights[j]);
      double* const spread = std::copy_n(&mixture.means(j, 0), mixture.means.cols(), own + 1);
      std::copy_n(mixture.covariances[j].data(), mixture.covariances[j].size(), spread);
      for (Index i = 0; i < units_.size(); ++i) own[i] /= units_[i];
    }
    return x;
  }

  [[nodiscard]] Mixture mixture(const Vector<double>& x) const {
    Mixture result = like_;
    const Index d = result.means.cols();
    for (Index j = 0; j < result.weights.size(); ++j) {
      const Vector<double> own = tabulate(units_.size(), [&](Index i) { return x[j * units_.size() + i] * units_[i]; });
      result.weights[j] = own[0] * own[0];
      std::copy_n(&own[1], d, &result.means(j, 0));
      std::copy_n(&own[1 + d], result.covariances[j].size(), result.covariances[j].data());
    }
    result.weights /= result.weights.sum();
    return result;
  }

 private:
  Mixture like_;
  RowVector<double> units_;
};

/// EM with Anderson's extrapolation, until a step promises under `tolerance` nats over all rows.
inline Mixture em(const DenseReader& rows, const Regularizer& regularizer, Mixture best, Index max_iterations,
                  double tolerance, std::string_view stage) {
  const MixturePoints points(regularizer, best);
  const Index k = best.weights.size();
  Mixture current;
  bool is_first = true;
  const auto step = [&](const Vector<double>& x) -> Step {
    current = points.mixture(x);
    const Densities densities(current, regularizer.blur);
    const auto is_too_narrow = [&](Index j) { return regularizer.is_too_narrow(current.covariances[j]); };
    if (!densities.valid() || (!std::exchange(is_first, false) && count_where(k, is_too_narrow) > 0))
      return {x, std::numeric_limits<double>::infinity()};
    const Expectation expected = expect(rows, regularizer, densities, k);
    const Mixture next = maximize(regularizer, expected.sums);
    const double gain = current.report.residual = divergence(next, current, densities) * rows.sample_size();
    current.report.log_likelihood = expected.log_likelihood;
    return {points.point(next), -expected.log_likelihood, gain, gain <= tolerance};
  };
  Vector<double> start = points.point(best);
  const Index depth = std::clamp<Index>((Index{1} << 19) / start.size(), 1, 10);
  const Report run = accelerate(rows.workers(), std::move(start), {stage, max_iterations, 1e-11, depth}, step,
                                [&] { best = current; });
  best.report.iterations = run.iterations;
  best.report.forget_findings();  // they were about the start
  best.report.end_like(run);
  return best;
}

}  // namespace latent::detail

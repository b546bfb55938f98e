#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/linalg/detail/aligned_matrix.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/linalg/detail/spare_matrices.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <numbers>
#include <vector>

namespace latent::detail {

/// A mixture while it is being fitted: in double, and about the rows' origin.
using Mixture = GaussianMixture<double>;

inline Covariance type_of(const Matrix<double>& covariance) {
  return covariance.rows() > 1   ? Covariance::full
         : covariance.cols() > 1 ? Covariance::diagonal
                                 : Covariance::spherical;
}

inline RowVector<double> variances_of(const Matrix<double>& covariance, Index d) {
  return tabulate(d, [&](Index i) { return covariance(covariance.rows() > 1 ? i : 0, covariance.cols() > 1 ? i : 0); });
}

/// The nearest covariance of another type.
inline Matrix<double> as_type(Covariance type, const Matrix<double>& covariance, Index d) {
  if (type == Covariance::full && covariance.rows() == d) return covariance;
  const RowVector<double> variances = variances_of(covariance, d);
  if (type == Covariance::full) return diagonal_matrix(variances);
  return type == Covariance::diagonal ? Matrix<double>(variances) : Matrix<double>::Constant(1, 1, variances.mean());
}

inline double parameter_count(Covariance type, Index k, Index d) {
  const Index spread = type == Covariance::full ? d * (d + 1) / 2 : type == Covariance::diagonal ? d : 1;
  return static_cast<double>(k * (1 + d + spread) - 1);
}

inline Matrix<double> pooled_covariance(const Mixture& mixture) {
  Matrix<double> pooled = mixture.weights[0] * mixture.covariances[0];
  for (Index j = 1; j < mixture.weights.size(); ++j)
    add_scaled(mixture.weights[j], mixture.covariances[j].data(), pooled.data(), pooled.size());
  return pooled;
}

/// The fewest rows that determine a covariance.
inline double fewest_members(Covariance type, Index d) {
  return (type == Covariance::full ? static_cast<double>(d) : 1) + 0.5;
}

/// A covariance, factored.
struct CovarianceFactor {
  /// Whitens the component: the inverse of a Cholesky factor if full, and otherwise a row of inverse deviations.
  Matrix<double> root = {};
  /// Not finite unless the covariance is positive definite.
  double log_determinant = 0;

  CovarianceFactor(const Matrix<double>& covariance, Index d)
      : root(covariance.rows() > 1 ? inverse_cholesky(covariance) : entrywise(covariance, inverse_root)),
        log_determinant(-2 *
                        sum_over(root.cols(), [&](Index i) { return std::log(root(root.rows() > 1 ? i : 0, i)); })) {
    if (root.cols() == d) return;
    log_determinant *= static_cast<double>(d);
    root = Matrix<double>::Constant(1, d, double{root(0, 0)});
  }

  [[nodiscard]] double squared_distance(const RowVector<double>& offset) const {
    const Index d = offset.size();
    return sum_over(d, [&](Index i) {
      return squared(root.rows() > 1 ? dot(&root(i, 0), offset.data(), d) : root(0, i) * offset[i]);
    });
  }

  /// Offsets in columns, in the units of the component.
  [[nodiscard]] Matrix<double> whiten(Matrix<double> offsets) const {
    return root.rows() > 1 ? multiply(root, offsets) : scaled_rows(std::move(offsets), flattened(root));
  }

  /// The squared distance of each column of x from a mean, if the covariance is full.
  void squared_distances(const Matrix<double>& x, const double* mean, double* distances) const {
    constexpr Index height = 4;
    const Index d = x.rows();
    AlignedMatrix<double> strips(d, widest_strip);
    at_widest([&, d, offsets = strips.data(), triangle = root.data()]<class Isa>() {
      constexpr Index width = strip_width<Isa>;
      using Strip = Lanes<Isa, double, width>;
      for (Index first = 0; first < x.cols(); first += width) {
        const Index count = std::min(width, x.cols() - first);
        for (Index l = 0; l < d; ++l) {
          const double* const row = row_of(x, l) + first;
          if (count == width) lanes<Isa, width>(offsets + l * width) = lanes<Isa, width>(row) - mean[l];
          for (Index i = 0; count < width && i < width; ++i) offsets[l * width + i] = i < count ? row[i] - mean[l] : 0;
        }
        Strip sum = 0;
        // Four rows of the triangle at a time, from the bottom up, so that only the shortest group is ragged.
        for (Index end = d; end > 0; end -= height) {
          std::array<Strip, height> white{0, 0, 0, 0};
          for (Index l = 0; l < end; ++l) {
            LATENT_UNROLL for (Index r = 0; r < height; ++r) {
              white[r] += triangle[std::max<Index>(end - 1 - r, 0) * d + l] * lanes<Isa, width>(offsets + l * width);
            }
          }
          LATENT_UNROLL for (Index r = 0; r < height; ++r) {
            if (r < end) sum += square(white[r]);
          }
        }
        std::array<double, width> last;
        sum.store(count == width ? distances + first : last.data());
        std::copy_n(last.data(), count % width, distances + first);
      }
    });
  }

  /// The trace of another covariance of this type, once whitened.
  [[nodiscard]] double whitened_trace(const Matrix<double>& other) const {
    if (root.rows() > 1) return inner_product(multiply(root, other), root);
    return sum_over(root.cols(), [&](Index i) { return other(0, i % other.cols()) * squared(root(0, i)); });
  }
};

/// A mixture, ready to be evaluated on blocks of rows.
class Densities {
 public:
  /// With a `blur`, a row's log density is its mean over noise of those variances.
  explicit Densities(const Mixture& mixture, const RowVector<double>& blur = {})
      : type_(type_of(mixture.covariances[0])), means_(mixture.means), constants_(mixture.weights.size()) {
    const Index d = means_.cols();
    for (const Matrix<double>& covariance : mixture.covariances) factors_.emplace_back(covariance, d);
    for (Index j = 0; j < constants_.size(); ++j) {
      constants_[j] = std::log(std::max(mixture.weights[j], 1e-300)) -
                      (factors_[j].log_determinant + static_cast<double>(d) * std::log(2 * std::numbers::pi)) / 2;
      if (blur.size() > 0) constants_[j] -= inner_product(squared_lengths(factors_[j].root), blur) / 2;
    }
    if (type_ == Covariance::full) return;
    precisions_ = tabulate(means_.rows(), d, [&](Index j, Index i) { return squared(factors_[j].root(0, i)); });
    pulls_ = precisions_.cwiseProduct(means_);
    offsets_ = row_dots(pulls_, means_);
  }

  [[nodiscard]] bool valid() const { return all_finite(constants_); }
  [[nodiscard]] const CovarianceFactor& factor(Index j) const { return factors_[j]; }

  /// The squared Mahalanobis distance of each column from each mean (k x columns).
  [[nodiscard]] Matrix<double> squared_distances(const Matrix<double>& x) const {
    Matrix<double> distances = scratch_matrix(means_.rows(), x.cols());
    if (type_ == Covariance::full) {
      for (Index j = 0; j < means_.rows(); ++j)
        factors_[j].squared_distances(x, row_of(means_, j), row_of(distances, j));
      return distances;
    }
    const RowVector<double> lengths =
        type_ == Covariance::spherical ? squared_lengths(x) : RowVector<double>::Zero(x.cols());
    for (Index j = 0; j < means_.rows(); ++j)
      set_affine(precisions_(j, 0), offsets_[j], lengths.data(), row_of(distances, j), x.cols());
    if (type_ == Covariance::diagonal) {
      Matrix<double> squares = squares_of(x);
      add_product(distances, 1, precisions_, squares);
      recycle(squares);
    }
    add_product(distances, -2, pulls_, x);
    for (Index j = 0; j < means_.rows(); ++j) {
      // For a narrow component far from the origin, the expanded square has lost its digits.
      for (Index i = 0; i < x.cols() && offsets_[j] > 1e6; ++i)
        distances(j, i) =
            sum_over(x.rows(), [&](Index l) { return precisions_(j, l) * squared(x(l, i) - means_(j, l)); });
    }
    return distances;
  }

  /// log(weight x density), from those distances.
  [[nodiscard]] Matrix<double> log_joints(Matrix<double> distances) const {
    for (Index j = 0; j < distances.rows(); ++j)
      set_affine(-0.5, constants_[j], row_of(distances, j), row_of(distances, j), distances.cols());
    return distances;
  }

  [[nodiscard]] Matrix<double> log_joints_at(const Matrix<double>& x) const { return log_joints(squared_distances(x)); }

 private:
  Covariance type_;
  Matrix<double> means_;
  Vector<double> constants_;
  std::vector<CovarianceFactor> factors_;
  // Unless full, a distance is precisions . x^2 - 2 pulls . x + offsets.
  Matrix<double> precisions_;
  Matrix<double> pulls_;
  Vector<double> offsets_;
};

/// Further down are subnormals, which are slow.
inline constexpr double negligible_log = -70;

/// Turns each column of log joints into responsibilities, and returns the columns' log-likelihoods.
inline RowVector<double> softmax(Matrix<double>& joints) {
  RowVector<double> logs(joints.cols());
  const Strided<double> all = strided<double>(joints);
  at_widest([all, &logs]<class Isa>() {
    along_long_row<Isa>(all.cols, [&]<class Values>(Index i) LATENT_INLINE {
      Values largest = Values::load(&all(0, i));
      for (Index j = 1; j < all.rows; ++j) largest = larger(largest, Values::load(&all(j, i)));
      Values sum = 0;
      for (Index j = 0; j < all.rows; ++j) {
        const Values share = exp(larger(Values::load(&all(j, i)) - largest, negligible_log));
        share.store(&all(j, i));
        sum += share;
      }
      const Values scale = 1 / sum;
      for (Index j = 0; j < all.rows; ++j) (scale * Values::load(&all(j, i))).store(&all(j, i));
      (largest + log(sum)).store(&logs[i]);
    });
  });
  return logs;
}

/// A user's model, checked, and with weights that sum to 1.
template <Real S>
Mixture checked_mixture(const GaussianMixture<S>& model) {
  const Index k = model.means.rows();
  const Index d = model.means.cols();
  check_not_empty("means", model.means);
  require(model.weights.size() == k && std::ssize(model.covariances) == k, "there are ", model.weights.size(),
          " weights and ", model.covariances.size(), " covariances, but must be one of each for the ", k, " means");
  check_block("means", model.means, Sign::any, 0);
  check_block("weights", model.weights, Sign::nonnegative, 0);
  require(model.weights.sum() > 0, "the weights are all zero, but must not be");
  Mixture mixture{model.weights.template cast<double>(), model.means.template cast<double>()};
  mixture.weights /= mixture.weights.sum();
  for (Index j = 0; j < k; ++j) {
    const Matrix<double>& c = mixture.covariances.emplace_back(model.covariances[j].template cast<double>());
    require((c.size() == 1 || (c.cols() == d && (c.rows() == 1 || c.rows() == d))) &&
                c.size() == mixture.covariances[0].size(),
            "covariances[", j, "] is ", c.rows(), " x ", c.cols(), ", but all must be 1 x 1, 1 x ", d, " or ", d, " x ",
            d);
    require(std::isfinite(CovarianceFactor(c, d).log_determinant) &&
                (c.rows() == 1 || (c - Matrix<double>(c.transpose())).norm() <= 1e-5 * c.norm()),
            "covariances[", j, "] is not symmetric and positive definite, but must be");
  }
  return mixture;
}

}  // namespace latent::detail

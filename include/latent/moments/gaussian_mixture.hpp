#pragma once

#include <cmath>
#include <cstdint>
#include <latent/core/checks.hpp>
#include <latent/core/report.hpp>
#include <latent/core/row_passes.hpp>
#include <latent/linalg/solve.hpp>
#include <numbers>
#include <string_view>
#include <vector>

namespace latent {

enum class Covariance : std::uint8_t { spherical, diagonal, full };

/// Where a mixture's fit began. All but the last two are estimates from moments.
enum class MixtureStart : std::uint8_t {
  spherical_moments,
  view_moments,
  covariance_moments,
  projections,
  k_means,
  given
};

constexpr std::string_view to_string(MixtureStart start) {
  switch (start) {
    case MixtureStart::spherical_moments: return "spherical_moments";
    case MixtureStart::view_moments: return "view_moments";
    case MixtureStart::covariance_moments: return "covariance_moments";
    case MixtureStart::projections: return "projections";
    case MixtureStart::k_means: return "k_means";
    case MixtureStart::given: return "given";
  }
  return {};
}

/// `iterations` counts the last run of EM, and `residual` is the log-likelihood that its last step promised, in nats.
struct MixtureReport : Report {
  MixtureStart start = MixtureStart::given;
  /// The weighted mean over the rows that were fitted.
  double log_likelihood = 0;
};

template <Real S>
struct GaussianMixture {
  /// They sum to 1. A fit sorts them, the largest first.
  Vector<S> weights = {};
  /// k x d.
  Matrix<S> means = {};
  /// Each is d x d if full, the 1 x d variances if diagonal, and 1 x 1 if spherical.
  std::vector<Matrix<S>> covariances = {};
  MixtureReport report = {};
};

namespace detail {

/// A mixture while it is being fitted: in double, and about the rows' origin.
using Mixture = GaussianMixture<double>;

inline Covariance type_of(const Matrix<double>& covariance) {
  return covariance.rows() > 1   ? Covariance::full
         : covariance.cols() > 1 ? Covariance::diagonal
                                 : Covariance::spherical;
}

inline RowVector<double> variances_of(const Matrix<double>& covariance, Index d) {
  if (covariance.rows() > 1) return covariance.diagonal();
  return covariance.replicate(1, d / covariance.cols());
}

/// The nearest covariance of another type.
inline Matrix<double> as_type(Covariance type, const Matrix<double>& covariance, Index d) {
  if (type == Covariance::full && covariance.rows() == d) return covariance;
  const RowVector<double> variances = variances_of(covariance, d);
  if (type == Covariance::full) return variances.asDiagonal();
  return type == Covariance::diagonal ? Matrix<double>(variances) : Matrix<double>::Constant(1, 1, variances.mean());
}

inline double parameter_count(Covariance type, Index k, Index d) {
  const Index spread = type == Covariance::full ? d * (d + 1) / 2 : type == Covariance::diagonal ? d : 1;
  return static_cast<double>(k * (1 + d + spread) - 1);
}

/// A covariance, factored.
struct Spread {
  /// Whitens the component: the inverse of a Cholesky factor if full, and otherwise a row of inverse deviations.
  Matrix<double> root = {};
  /// Not finite unless the covariance is positive definite.
  double log_determinant = 0;

  Spread(const Matrix<double>& covariance, Index d)
      : root(covariance.rows() > 1 ? inverse_cholesky(covariance)
                                   : Matrix<double>(variances_of(covariance, d).array().rsqrt())),
        log_determinant(-2 * variances_of(root, d).array().log().sum()) {}

  [[nodiscard]] double squared_distance(const RowVector<double>& offset) const {
    return root.rows() > 1 ? multiply(root, offset.transpose()).squaredNorm() : root.cwiseProduct(offset).squaredNorm();
  }

  /// The trace of another covariance of this type, once whitened.
  [[nodiscard]] double whitened_trace(const Matrix<double>& other) const {
    return root.rows() > 1 ? multiply(root, other).cwiseProduct(root).sum()
                           : variances_of(other, root.cols()).dot(root.row(0).cwiseAbs2());
  }
};

/// A mixture, ready to be evaluated on blocks of rows.
class Densities {
 public:
  explicit Densities(const Mixture& mixture)
      : type_(type_of(mixture.covariances[0])), means_(mixture.means), constants_(mixture.weights.size()) {
    const Index d = means_.cols();
    for (const Matrix<double>& covariance : mixture.covariances) spreads_.emplace_back(covariance, d);
    for (Index j = 0; j < constants_.size(); ++j) {
      constants_[j] = std::log(std::max(mixture.weights[j], 1e-300)) -
                      (spreads_[j].log_determinant + static_cast<double>(d) * std::log(2 * std::numbers::pi)) / 2;
    }
    if (type_ == Covariance::full) return;
    precisions_.resize(means_.rows(), d);
    for (Index j = 0; j < means_.rows(); ++j) precisions_.row(j) = spreads_[j].root.cwiseAbs2();
    pulls_ = precisions_.cwiseProduct(means_);
    offsets_ = pulls_.cwiseProduct(means_).rowwise().sum();
  }

  [[nodiscard]] bool valid() const { return constants_.allFinite(); }
  [[nodiscard]] const Spread& spread(Index j) const { return spreads_[j]; }

  /// The squared Mahalanobis distance of each column from each mean (k x columns).
  [[nodiscard]] LATENT_KERNEL Matrix<double> squared_distances(const Matrix<double>& x) const {
    Matrix<double> distances(means_.rows(), x.cols());
    if (type_ == Covariance::full) {
      Matrix<double> offsets(x.rows(), x.cols());
      for (Index j = 0; j < means_.rows(); ++j) {
        for (Index i = 0; i < x.rows(); ++i) offsets.row(i) = x.row(i).array() - means_(j, i);
        distances.row(j) = squared_lengths(multiply(spreads_[j].root, offsets));
      }
      return distances;
    }
    const RowVector<double> lengths =
        type_ == Covariance::spherical ? squared_lengths(x) : RowVector<double>::Zero(x.cols());
    for (Index j = 0; j < means_.rows(); ++j) distances.row(j) = precisions_(j, 0) * lengths.array() + offsets_[j];
    if (type_ == Covariance::diagonal) add_product(distances, 1, precisions_, Matrix<double>(x.cwiseAbs2()));
    add_product(distances, -2, pulls_, x);
    for (Index j = 0; j < means_.rows(); ++j) {
      // For a narrow component far from the origin, the expanded square has lost its digits.
      if (offsets_[j] > 1e6)
        distances.row(j) =
            multiply(precisions_.row(j), Matrix<double>((x.colwise() - means_.row(j).transpose()).cwiseAbs2()));
    }
    return distances;
  }

  /// log(weight x density), from those distances.
  [[nodiscard]] Matrix<double> log_joints(Matrix<double> distances) const {
    for (Index j = 0; j < distances.rows(); ++j) distances.row(j) = constants_[j] - 0.5 * distances.row(j).array();
    return distances;
  }

  [[nodiscard]] Matrix<double> log_joints_at(const Matrix<double>& x) const { return log_joints(squared_distances(x)); }

 private:
  Covariance type_;
  Matrix<double> means_;
  Vector<double> constants_;
  std::vector<Spread> spreads_;
  // Unless full, a distance is precisions . x^2 - 2 pulls . x + offsets.
  Matrix<double> precisions_;
  Matrix<double> pulls_;
  Vector<double> offsets_;
};

/// Turns each column of log joints into responsibilities, and returns the columns' log-likelihoods.
LATENT_KERNEL inline RowVector<double> softmax(Matrix<double>& joints) {
  constexpr double negligible = -70;  // further down are subnormals, which are slow
  RowVector<double> largest = joints.row(0);
  for (const auto& row : joints.rowwise()) largest = largest.cwiseMax(row);
  RowVector<double> sums = RowVector<double>::Zero(joints.cols());
  for (auto row : joints.rowwise()) {
    row = (row - largest).cwiseMax(negligible).array().exp();
    sums += row;
  }
  const RowVector<double> scales = sums.cwiseInverse();
  for (auto row : joints.rowwise()) row.array() *= scales.array();
  return largest.array() + sums.array().log();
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
    require(std::isfinite(Spread(c, d).log_determinant) && (c.rows() == 1 || c.isApprox(c.transpose(), 1e-5)),
            "covariances[", j, "] is not symmetric and positive definite, but must be");
  }
  return mixture;
}

}  // namespace detail

/// Component j's covariance as a d x d matrix, whatever its type.
template <Real S>
Matrix<S> covariance_matrix(const GaussianMixture<S>& model, Index j) {
  const detail::Mixture mixture = detail::checked_mixture(model);
  detail::check_between("j", j, 0, mixture.means.rows() - 1, "the last component");
  return detail::as_type(Covariance::full, mixture.covariances[j], mixture.means.cols()).template cast<S>();
}

}  // namespace latent

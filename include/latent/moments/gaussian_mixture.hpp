#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <optional>
#include <string_view>
#include <vector>

namespace latent {

enum class Covariance : std::uint8_t { spherical, diagonal, full };

constexpr std::string_view to_string(Covariance type) {
  return type == Covariance::full ? "full" : type == Covariance::diagonal ? "diagonal" : "spherical";
}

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

struct MixtureOptions {
  Covariance covariance = Covariance::full;
  /// How many times each row counts. If empty, once.
  Vector<double> weights = {};
  /// Added to every variance. By default that is next to nothing, but tied values are spread over what they stand for.
  std::optional<double> variance_floor = {};
  /// Without it the result is the likeliest estimate from moments, or, where there is none, the search's.
  bool polish = true;
  Index max_iterations = 500;
  /// Stop when a step promises less log-likelihood than this, in nats over all rows.
  double tolerance = 1e-3;
  Run run = {};
  LATENT_FIELDS(covariance, weights, variance_floor, polish, max_iterations, tolerance, run);
};

/// `iterations` counts the last run of EM, and `residual` is the log-likelihood that its last step promised, in nats.
struct MixtureReport : Report {
  MixtureStart start = MixtureStart::given;
  /// The weighted mean over the rows that were fitted.
  double log_likelihood = 0;
  LATENT_FIELDS_AFTER(Report, start, log_likelihood);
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
  LATENT_MODEL(gaussian_mixture, weights, means, covariances, report);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

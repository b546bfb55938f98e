#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/communities/spectral.hpp>
#include <latent/communities/suggest_communities.hpp>
#include <latent/communities/three_stars.hpp>
#include <latent/linalg/least_on_log_scale.hpp>
#include <latent/linalg/simplex_least_squares.hpp>
#include <latent/nmf/successive_projection.hpp>
#include <optional>

namespace latent {

enum class MembershipMethod : std::uint8_t {
  /// `stars`, unless their moments do not fit a Dirichlet distribution.
  automatic,
  /// The tensor of stars with three leaves.
  stars,
  /// The most extreme nodes are taken to be pure.
  anchors,
};

struct MembershipOptions {
  MembershipMethod method = MembershipMethod::automatic;
  /// The sum of the Dirichlet's parameters: near 0 if nodes are nearly pure. Without it, it is estimated.
  std::optional<double> alpha0 = {};
  Run run = {};
};

/// `residual` is what the stars' model leaves of their third moment, as a share of it; 1 if they were not fitted.
struct MembershipReport : Report {
  /// The one that was used.
  MembershipMethod method = MembershipMethod::anchors;
  /// With anchors, it is from the memberships' own spread.
  double alpha0 = 0;
};

template <Real S>
struct Memberships {
  /// n x k, with nonnegative rows that sum to 1. A node with no edge gets the mean of the others.
  Matrix<S> memberships = {};
  /// From 0 for a node in one community to 1 for a node equally in all (Nepusz et al. 2008).
  Vector<S> bridgeness = {};
  MembershipReport report = {};
};

namespace detail {

inline constexpr Index most_star_communities = 40;

inline double likeliest_alpha0(const Workers& workers, const StarMoments& stars) {
  return least_on_log_scale([&](double alpha0) { return stars.decompose(workers, alpha0).misfit; }, 0.3,
                            {5, 2, 1.35, 1.12}, 2);
}

inline Memberships<double> fit_memberships(const Workers& workers, const Graph& graph, Index k,
                                           const MembershipOptions& options) {
  using enum MembershipMethod;
  check_between("k", k, 1, std::min(graph.nodes(), options.method == stars ? most_star_communities : 1000),
                "the nodes, and this method's limit");
  check_at_least("alpha0", options.alpha0.value_or(0), 0.0);
  require(graph.ends() > 0, "the graph has no edges, but must have some");
  const GraphSpectrum spectrum(workers, graph, k, light_regulariser(graph));
  const Matrix<double> directions = (spectrum.scales.asDiagonal() * spectrum.pairs.vectors).cast<double>();
  Matrix<double> points = graph.times(workers, directions);
  Memberships<double> result;
  auto& [memberships, bridgeness, report] = result;
  if (spectrum.pairs.report.status == Status::cancelled) report.absorb(spectrum.pairs.report);
  report.residual = 1;

  const Workers quiet = workers.quiet();
  Matrix<double> corners;
  if (options.method != anchors && 1 < k && k <= most_star_communities && report.status != Status::cancelled) {
    const StarMoments moments(quiet, graph, directions, points);
    report.alpha0 = options.alpha0 ? *options.alpha0 : likeliest_alpha0(quiet, moments);
    const auto [parts, misfit] = moments.decompose(quiet, report.alpha0);
    report.residual = std::min(1.0, misfit);
    if (misfit < (options.method == stars ? HUGE_VAL : 0.03)) {
      corners = parts.components;
      report.method = stars;
    }
    if (options.method == stars && !(misfit < 0.03))
      report.flag(Status::assumption_violated, "the stars do not fit Dirichlet memberships; use anchors");
  }
  if (corners.size() == 0) {
    // A node's mean neighbour lies in the simplex whatever its degree, but the fewer it has, the noisier that is.
    const double chance = static_cast<double>(k * graph.ends()) < 0.75 * std::pow(graph.nodes(), 2)
                              ? 1
                              : 0.25;  // near-cliques leave little to it
    const Eigen::ArrayXd degrees = graph.degrees.array().max(1e-9);
    points = degrees.inverse().matrix().asDiagonal() * points;
    const Vertices<double> found =
        successive_projection(quiet, dense_view(points), k,
                              {.smoothing = std::max<Index>(1, graph.nodes() / (5 * k)),
                               .noise = (chance * directions.cwiseAbs2().mean() / degrees).sqrt()});
    corners = found.vertices;
    report.absorb(found.report);
  }
  memberships = simplex_least_squares(quiet, dense_view(points), corners);
  const Vector<double> has_edges = graph.degrees.cwiseSign();
  const RowVector<double> mean = multiply(has_edges.transpose(), memberships) / has_edges.sum();
  for (Index i = 0; i < graph.nodes(); ++i) {
    if (has_edges[i] == 0) memberships.row(i) = mean;
  }
  const Vector<double> purity = memberships.rowwise().squaredNorm();
  const auto count = static_cast<double>(k);
  bridgeness = k == 1 ? Vector<double>::Zero(graph.nodes())
                      : Vector<double>(1 - ((count * purity.array() - 1) / (count - 1)).max(0).min(1).sqrt());
  if (report.method == anchors)
    report.alpha0 = std::max(0.0, 1 - purity.mean()) / std::max(purity.mean() - mean.squaredNorm(), 1e-9);
  if (k > 1 && spectrum.pairs.values[k - 1] < 1.05 * spectrum.noise_edge && count_communities(quiet, graph, k) < k)
    report.flag(Status::assumption_violated, "the last community is no clearer than chance would make it; lower k");
  return result;
}

}  // namespace detail

/// Each node's shares in k overlapping communities, under the mixed-membership block model. `adjacency` is as for
/// `fit_communities`.
///
/// The rows of the top eigenvectors lie near a simplex, whose corners are the communities. Stars find those
/// consistently if memberships are Dirichlet (Anandkumar, Ge, Hsu, Kakade 2014; here with all stars, along the graph's
/// own eigenvectors, which the proof does not cover). Anchors do if each community has a pure node (Panov, Slavnov,
/// Ushakov 2017). Only anchors allow for uneven degrees. O(edges k + nodes k^3).
template <MatrixInput M>
Memberships<ScalarOf<M>> fit_memberships(const M& adjacency, Index k, const MembershipOptions& options = {}) {
  const Workers workers(options.run);
  const Memberships<double> fit = detail::fit_memberships(workers, detail::Graph(workers, adjacency), k, options);
  return {fit.memberships.cast<ScalarOf<M>>(), fit.bridgeness.cast<ScalarOf<M>>(), fit.report};
}

}  // namespace latent

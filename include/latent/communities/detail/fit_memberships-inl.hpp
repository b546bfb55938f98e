#pragma once

#include <algorithm>
#include <cmath>
#include <latent/communities/detail/graph.hpp>
#include <latent/communities/detail/spectral.hpp>
#include <latent/communities/detail/suggest_communities-inl.hpp>
#include <latent/communities/detail/three_stars.hpp>
#include <latent/communities/fit_memberships.hpp>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/least_on_log_scale.hpp>
#include <latent/linalg/simplex_least_squares.hpp>
#include <latent/nmf/successive_projection.hpp>
#include <latent/nmf/vertices.hpp>

namespace latent::detail {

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
  workers.record_cancel(report);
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
      report.flag(FindingCode::misfit, "the stars do not fit Dirichlet memberships; use anchors");
  }
  if (corners.size() == 0) {
    // A node's mean neighbour lies in the simplex whatever its degree, but the fewer it has, the noisier that is.
    const double chance = static_cast<double>(k * graph.ends()) < 0.75 * std::pow(graph.nodes(), 2)
                              ? 1
                              : 0.25;  // near-cliques leave little to it
    const Eigen::ArrayXd degrees = graph.degrees.array().max(1e-9);
    points = degrees.inverse().matrix().asDiagonal() * points;
    const Vertices<double> found =
        successive_projection(quiet, *any_matrix(points), k,
                              {.smoothing = std::max<Index>(1, graph.nodes() / (5 * k)),
                               .noise = (chance * directions.cwiseAbs2().mean() / degrees).sqrt()});
    corners = found.vertices;
    report.absorb(found.report);
  }
  memberships = simplex_least_squares(quiet, *any_matrix(points), corners);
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
    report.flag(FindingCode::too_many_components,
                "the last community is no clearer than chance would make it; lower k");
  return result;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
Memberships<S> fit_memberships(const SparseView<S>& adjacency, Index k, const MembershipOptions& options) {
  const Workers workers(options.run);
  const Memberships<double> fit = detail::fit_memberships(workers, Graph(workers, adjacency), k, options);
  return {fit.memberships.cast<S>(), fit.bridgeness.cast<S>(), fit.report};
}
LATENT_INSTANTIATE(fit_memberships);

}  // namespace latent::detail::erased

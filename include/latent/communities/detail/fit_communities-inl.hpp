#pragma once

#include <algorithm>
#include <cmath>
#include <latent/communities/detail/certificate.hpp>
#include <latent/communities/detail/graph.hpp>
#include <latent/communities/detail/relaxation.hpp>
#include <latent/communities/detail/spectral.hpp>
#include <latent/communities/detail/suggest_communities-inl.hpp>
#include <latent/communities/fit_communities.hpp>
#include <latent/core/top_indices.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

inline constexpr Index most_communities = 1000;

inline std::vector<Index> best_of_random_starts(const Workers& workers, const Graph& graph, Index k,
                                                const PairCost& cost, Report& report) {
  const Index starts = std::clamp<Index>(Index{300'000'000} / (graph.ends() * (k + 8)), 1, 10);
  std::vector<std::vector<Index>> found(starts);
  std::vector<Report> reports(starts);
  Vector<double> objectives(starts);
  workers.for_each(starts, [&](Index s) {
    found[s] = Relaxation(graph, k, {}, Random(workers.run().seed, s)).solve(Workers({.threads = 1}), cost, reports[s]);
    objectives[s] = objective_of(graph, found[s], k, cost);
  });
  for (const Report& start : reports) report.iterations += start.iterations;
  return found[arg_max(objectives)];
}

/// The second round's price is from better labels.
inline std::vector<Index> relaxed(const Workers& workers, const Graph& graph, std::vector<Index> labels, Index k,
                                  Report& report) {
  Relaxation relaxation(graph, k, labels, Random(0));
  for (int round = 0; round < 2; ++round) labels = relaxation.solve(workers, degree_cost(graph, labels, k), report);
  return labels;
}

/// Twice what the labels add to the log-likelihood of a degree-corrected block model (Karrer, Newman 2011), less the
/// cost of stating them. Without that, halving a large community by its noise would gain as much as finding a small
/// one.
inline double block_likelihood(const Graph& graph, const std::vector<Index>& labels, Index k) {
  Matrix<double> between = Matrix<double>::Zero(k, k);
  for (Index i = 0; i < graph.nodes(); ++i) {
    const auto [neighbours, weights, size] = graph.edges(i);
    for (Index e = 0; e < size; ++e) between(labels[i], labels[neighbours[e]]) += weights[e];
  }
  const Vector<double> degrees = between.rowwise().sum();
  Vector<double> sizes = Vector<double>::Zero(k);
  for (const Index label : labels) ++sizes[label];
  const double total = degrees.sum();
  double sum = 0;
  for (const double size : sizes) sum += size > 0 ? 2 * size * std::log(size / static_cast<double>(graph.nodes())) : 0;
  for (Index e = 0; e < between.size(); ++e) {
    if (between(e) > 0) sum += between(e) * std::log(between(e) * total / degrees[e / k] / degrees[e % k]);
  }
  return sum;
}

/// The share of the nodes that have as much weight to some other community as to their own.
inline double share_without_plurality(const Graph& graph, const std::vector<Index>& labels, Index k) {
  Vector<double> weights(k);
  double count = 0;
  for (Index i = 0; i < graph.nodes(); ++i) {
    weigh_neighbours(graph, labels, i, weights);
    const double own = std::exchange(weights[labels[i]], 0);
    count += graph.degrees[i] > 0 && own <= weights.maxCoeff() ? 1 : 0;
  }
  return count / static_cast<double>(graph.nodes());
}

/// Numbers the communities by falling size, and returns how many have a node.
inline Index renumber(const Graph& graph, std::vector<Index>& labels, Index k) {
  Vector<double> sizes = Vector<double>::Zero(k);
  for (Index i = 0; i < graph.nodes(); ++i) sizes[labels[i]] += graph.degrees[i] > 0 ? 1 : 0;
  std::vector<Index> numbers(k);
  for (Index rank = 0; const Index label : top_indices(sizes, k)) numbers[label] = rank++;
  for (Index i = 0; i < graph.nodes(); ++i) labels[i] = graph.degrees[i] > 0 ? numbers[labels[i]] : 0;
  return (sizes.array() > 0).count();
}

inline Communities fit_communities(const Workers& workers, const Graph& graph, Index k, CommunityMethod method) {
  using enum CommunityMethod;
  check_between("k", k, 1, std::min(graph.nodes(), most_communities), "the number of nodes, or 1000");
  Communities result{std::vector<Index>(graph.nodes())};
  auto& [labels, report] = result;
  report.method = method == automatic ? degree_corrected : method;
  if (k > 1 && graph.ends() == 0) report.flag(FindingCode::no_structure, "the graph has no edges");
  if (k == 1 || graph.ends() == 0) return result;

  double signal = 0;
  const auto from_spectrum = [&](double regulariser) {
    const GraphSpectrum spectrum(workers, graph, k, regulariser);
    workers.record_cancel(result.report);
    signal = std::max(signal, spectrum.pairs.values[1] / spectrum.noise_edge);
    return spectrum.labels(workers);
  };
  labels = from_spectrum(graph.degrees.mean());
  if (report.method == degree_corrected) labels = relaxed(workers, graph, labels, k, report);
  const bool is_uneven = (graph.degrees.array() - graph.degrees.mean()).square().mean() > 2 * graph.degrees.mean();
  if (is_uneven && report.method == degree_corrected && report.status != Status::cancelled) {
    // These may be best as they are: one price for all communities can merge small ones.
    const std::vector<Index> light = from_spectrum(light_regulariser(graph));
    for (const std::vector<Index>& other : {relaxed(workers, graph, light, k, report), light}) {
      const double present = block_likelihood(graph, labels, k);
      if (block_likelihood(graph, other, k) > present + 0.05 * std::abs(present)) labels = other;
    }
  }
  // Where degrees are as even as chance makes them, the two objectives are the same. A large graph is then spared the
  // second.
  const bool is_worth_a_look = is_uneven || graph.ends() * k < 50'000'000;
  if (report.status != Status::cancelled && (method == semidefinite || (method == automatic && is_worth_a_look))) {
    const PairCost even{Vector<double>::Ones(graph.nodes()), graph.density()};
    std::vector<Index> rival = best_of_random_starts(workers, graph, k, even, report);
    const bool is_better = objective_of(graph, rival, k, even) > 1.05 * objective_of(graph, labels, k, even) &&
                           share_without_plurality(graph, rival, k) <= 0.05;
    if (method == semidefinite || is_better) {
      labels = std::move(rival);
      report.method = semidefinite;
    }
  }

  const Index used = renumber(graph, labels, k);
  const double total = graph.degrees.sum();
  report.residual = 1 - objective_of(graph, labels, k, {graph.degrees, 0}) / total;
  report.modularity = objective_of(graph, labels, k, {graph.degrees, 1 / total}) / total -
                      graph.degrees.squaredNorm() / (total * total);
  report.certified = report.status != Status::cancelled && is_certified(workers, graph, labels, k);
  if (used < k)
    report.flag(FindingCode::too_many_components, "only ", used, " of the ", k, " communities have any node; lower k");
  // The spectrum's test is too strict on small graphs, and the count is blind to weights.
  if (signal < 1.05 && !report.certified && count_communities(workers, graph, 2) < 2)
    report.flag(FindingCode::no_structure, "the communities are no clearer than those of a random graph");
  return result;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
Communities fit_communities(const SparseView<S>& adjacency, Index k, const CommunityOptions& options) {
  const Workers workers(options.run);
  return detail::fit_communities(workers, Graph(workers, adjacency), k, options.method);
}
LATENT_INSTANTIATE(fit_communities);

}  // namespace latent::detail::erased

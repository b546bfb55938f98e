#pragma once

#include <algorithm>
#include <cmath>
#include <latent/communities/detail/graph.hpp>
#include <latent/communities/detail/spectral.hpp>
#include <vector>

namespace latent::detail {

/// What a pair of nodes pays for being together: price x sizes[i] x sizes[j].
struct PairCost {
  Vector<double> sizes = {};
  double price = 0;
};

/// The weight within communities, less what their pairs pay.
inline double objective_of(const Graph& graph, const std::vector<Index>& labels, Index k, const PairCost& cost) {
  Vector<double> totals = Vector<double>::Zero(k);
  double within = 0;
  for (Index i = 0; i < graph.nodes(); ++i) {
    totals[labels[i]] += cost.sizes[i];
    const auto [neighbours, weights, size] = graph.edges(i);
    for (Index e = 0; e < size; ++e) within += labels[neighbours[e]] == labels[i] ? weights[e] : 0;
  }
  return within - cost.price * (totals.squaredNorm() - cost.sizes.squaredNorm());
}

/// The cost under which the objective is the likelihood of a degree-corrected planted partition like this one (Newman
/// 2016).
inline PairCost degree_cost(const Graph& graph, const std::vector<Index>& labels, Index k) {
  const double total = graph.degrees.sum();
  const double within = objective_of(graph, labels, k, {graph.degrees, 0});
  const double expected = within - objective_of(graph, labels, k, {graph.degrees, 1 / total});
  const double inside = (within + 1) / (expected + 1);
  const double between = (total - within + 1) / (total - expected + 1);
  return {graph.degrees, (inside > 1.01 * between ? (inside - between) / std::log(inside / between) : 1) / total};
}

/// The semidefinite relaxation of the objective, at low rank: each node is a nonnegative unit vector, and pairs count
/// by their dot products (Burer, Monteiro 2003; Wang, Kolter 2020).
class Relaxation {
 public:
  /// From labels or, with none, from random vectors.
  Relaxation(const Graph& graph, Index k, const std::vector<Index>& labels, Random random)
      : graph_(graph), k_(k), vectors_(Matrix<float>::Zero(graph.nodes(), divide_up(k, 8) * 8)) {
    for (Index i = 0; i < graph.nodes(); ++i) {
      for (Index c = 0; c < k; ++c)
        vectors_(i, c) = labels.empty() ? static_cast<float>(random.uniform()) : labels[i] == c ? 1 : 0;
      vectors_.row(i).normalize();
    }
  }

  /// Sweeps until the gains are small, and returns each node's largest coordinate.
  std::vector<Index> solve(const Workers& workers, const PairCost& cost, Report& report) {
    constexpr Index most_sweeps = 200;
    double greatest = 0;
    for (Index done = 0; done < most_sweeps && report.status != Status::cancelled; ++done, ++report.iterations) {
      const double gain = sweep(cost);
      // From a random start the gains are small at first, and grow.
      greatest = std::max(greatest, gain);
      if (gain <= std::min(1e-4 * graph_.degrees.sum(), greatest / 20)) break;
      workers.proceed({"relaxation", done, most_sweeps}, report);
    }
    return GraphSpectrum::largest_in_rows(vectors_, k_);
  }

 private:
  /// Each vector in turn becomes the best that it can be: the positive part of its gradient, at unit length.
  LATENT_HOT double sweep(const PairCost& cost) {
    const Index width = vectors_.cols();
    RowVector<double> total = RowVector<double>::Zero(width);
    for (Index i = 0; i < graph_.nodes(); ++i) total += cost.sizes[i] * vectors_.row(i).cast<double>();
    RowVector<float> gradient(width);
    double gain = 0;
    for (Index i = 0; i < graph_.nodes(); ++i) {
      if (graph_.degrees[i] == 0) continue;
      auto own = vectors_.row(i);
      total -= cost.sizes[i] * own.cast<double>();
      gradient = (-cost.price * cost.sizes[i] * total).cast<float>();
      graph_.add_neighbours(i, vectors_, gradient.data());
      gain -= gradient.dot(own);
      own = gradient.cwiseMax(0);
      if (const float length = own.norm(); length > 0) {
        own /= length;
      } else {
        own[std::max_element(gradient.data(), gradient.data() + k_) - gradient.data()] = 1;
      }
      gain += gradient.dot(own);
      total += cost.sizes[i] * own.cast<double>();
    }
    return gain;
  }

  const Graph& graph_;
  Index k_;
  Matrix<float> vectors_;
};

}  // namespace latent::detail

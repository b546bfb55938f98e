#pragma once

#include <algorithm>
#include <array>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/metrics/best_assignment.hpp>
#include <latent/tensor/detail/decompose_views.hpp>
#include <latent/tensor/detail/split_columns.hpp>
#include <latent/tensor/detail/target.hpp>
#include <latent/trees/detail/log_det.hpp>
#include <latent/trees/detail/sites.hpp>
#include <latent/trees/detail/topology.hpp>
#include <latent/trees/model.hpp>
#include <utility>
#include <vector>

/// Transition matrices from moments (Chang 1996; Mossel, Roch 2006).
namespace latent::detail {

/// An inner node as its three nearest leaves show it, one through each neighbour.
struct NodeViews {
  std::array<Index, 3> leaves = {};
  /// `means[i]` has P(leaves[i] | the node's state) in each column.
  ViewFit fit = {};
};

/// Given the node, the three are independent, so their joint distribution is a tensor of rank k. That leaves the node's
/// states in no order, and each is named after the symbol that it gives most.
inline NodeViews view_node(const Workers& workers, const SitePatterns& sites, const Topology& topology, Index node) {
  const Index k = sites.states();
  NodeViews views;
  for (Index i = 0; i < 3; ++i) views.leaves[i] = topology.nearest_leaf(node, topology.neighbours(node)[i]);
  Matrix<double> joint = Matrix<double>::Zero(k * k, k);
  for (Index s = 0; s < k; ++s) joint(s * k + s, s) = 0.5;
  for (Index p = 0; p < sites.size(); ++p) {
    const auto at = [&](Index i) { return Index{sites.of(views.leaves[i])[p]}; };
    if (std::max({at(0), at(1), at(2)}) < k) joint(at(0) * k + at(1), at(2)) += sites.counts()[p];
  }
  joint /= joint.sum();
  const Vector<double> ones = Vector<double>::Ones(k);
  const ViewFit fit = decompose_views(DenseTarget<double>(workers, Tensor<double>({k, k, k}, std::move(joint))),
                                      {ones, ones, ones}, k, true);
  views.fit = fit;
  const auto cost = [&](Index s, Index j) { return -sum_over(3, [&](Index i) { return fit.means[i](s, j); }); };
  for (Index s = 0; const Index j : best_assignment(tabulate(k, k, cost))) {
    for (Index i = 0; i < 3; ++i) views.fit.means[i].col(s) = fit.means[i].col(j);
    views.fit.weights[s++] = fit.weights[j];
  }
  return views;
}

class TreeStart {
 public:
  TreeStart(const Workers& workers, const SitePatterns& sites, const LeafDistances& distances)
      : sites_(sites), distances_(distances), topology_(distances.values), views_(topology_.nodes()) {
    workers.for_blocks(topology_.nodes() - sites.leaves(), 1, [&](Range inner) {
      const Index node = sites.leaves() + inner.begin;
      views_[node] = view_node(Workers({workers.run().seed, 1}), sites, topology_, node);
    });
  }

  /// Rooted beside the first leaf.
  [[nodiscard]] LatentTree tree() const {
    const Index root = topology_.neighbours(0)[0];
    std::vector<std::pair<Index, Index>> edges;  // parent and child, from the root down
    for (const Index child : topology_.neighbours(root)) edges.emplace_back(root, child);
    std::vector<Index> number = all_indices(topology_.nodes());
    Index last = number[root] = topology_.nodes() - 1;
    for (std::size_t e = 0; e < edges.size(); ++e) {
      const auto [parent, child] = edges[e];
      if (child < sites_.leaves()) continue;
      number[child] = --last;
      for (const Index next : topology_.others(child, parent)) edges.emplace_back(child, next);
    }

    // An entry that sampling noise has taken to 0 could not come back in EM.
    const double floor = std::min(0.01, 10 / sites_.counts().sum());
    LatentTree tree{std::vector<Index>(edges.size()), std::vector<Matrix<double>>(edges.size()),
                    as_distributions(views_[root].fit.weights.transpose(), floor)};
    tree.report.support.setZero(topology_.nodes());
    for (const auto& [parent, child] : edges) {
      tree.parents[number[child]] = number[parent];
      tree.transitions[number[child]] = as_distributions(joint(parent, child), floor);
      if (child >= sites_.leaves()) tree.report.support[number[child]] = support(parent, child);
    }
    return tree;
  }

 private:
  [[nodiscard]] Index place_of(Index node, Index neighbour) const {
    const std::vector<Index>& all = topology_.neighbours(node);
    return std::find(all.begin(), all.end(), neighbour) - all.begin();
  }

  /// Leaves a and b beyond the two ends have P(a, b) = P(a | u) P(u, v) P(b | v)'. The four such pairs are solved
  /// together. Rows are right up to their scale.
  [[nodiscard]] Matrix<double> joint(Index u, Index v) const {
    if (v < sites_.leaves()) return views_[u].fit.means[place_of(u, v)].transpose();
    const Index k = sites_.states();
    Matrix<double> sum = Matrix<double>::Zero(k, k);
    Matrix<double> left = Matrix<double>::Zero(k, k);
    Matrix<double> right = Matrix<double>::Zero(k, k);
    for (const Index x : topology_.others(u, v)) {
      for (const Index y : topology_.others(v, u)) {
        const Matrix<double>& a = views_[u].fit.means[place_of(u, x)];
        const Matrix<double>& b = views_[v].fit.means[place_of(v, y)];
        const Matrix<double> pairs =
            smoothed_pairs(sites_, views_[u].leaves[place_of(u, x)], views_[v].leaves[place_of(v, y)]);
        sum += multiply(a.transpose(), multiply(pairs, b)) / pairs.sum();
        left += multiply(a.transpose(), a);
        right += multiply(b.transpose(), b);
      }
    }
    return divide_by_gram(divide_by_gram(sum, right).transpose(), left).transpose();
  }

  [[nodiscard]] double support(Index u, Index v) const {
    const auto witness = [&](Index node, Index other, Index i) {
      return views_[node].leaves[place_of(node, topology_.others(node, other)[i])];
    };
    const auto score = [&](Index i) {
      const std::array leaves{witness(u, v, 0), witness(u, v, 1), witness(v, u, i), witness(v, u, 1 - i)};
      const auto [a, b, c, d] = leaves;
      const Matrix<double>& between = distances_.values;
      // Farther leaves steady the test, but may also dilute what the nearest four show.
      const double nearest = between(a, c) + between(b, d) - between(a, b) - between(c, d);
      return std::max(nearest, topology_.margin(u, v, i)) / quartet_error(sites_, distances_, leaves);
    };
    return std::min(score(0), score(1));
  }

  const SitePatterns& sites_;
  const LeafDistances& distances_;
  Topology topology_;
  std::vector<NodeViews> views_;
};

}  // namespace latent::detail

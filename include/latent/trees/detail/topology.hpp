#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

/// An unrooted binary tree that fits distances between its leaves, which are its first nodes.
///
/// Long distances are far noisier than short ones, so every quartet test is made among the nearest leaves. Then the
/// sites needed grow with the tree's depth, and not with its diameter (Erdos, Steel, Szekely, Warnow 1999).
class Topology {
 public:
  /// Leaves are inserted in the order of Prim's spanning tree, so each has a near one before it (Zhang, Rao, Warnow
  /// 2019). That begins at the most central leaf, so their own order does not matter. Then neighbours are exchanged
  /// until every inner edge passes its test.
  explicit Topology(const Matrix<double>& distances)
      : distances_(distances), neighbours_(distances.rows()), centre_(arg_min(row_sums(distances))) {
    std::vector<Index> nearest(leaves(), centre_);
    for (Index placed = 1; placed < leaves(); ++placed) {
      Index next = -1;
      for (Index x = 0; x < leaves(); ++x) {
        if (x != centre_ && neighbours_[x].empty() &&
            (next < 0 || distances(x, nearest[x]) < distances(next, nearest[next])))
          next = x;
      }
      placed == 1 ? link(centre_, next) : insert(next, nearest[next]);
      for (Index x = 0; x < leaves(); ++x)
        nearest[x] = distances(x, next) < distances(x, nearest[x]) ? next : nearest[x];
    }
    for (int sweep = 0; sweep < 20 && exchange_neighbours();) ++sweep;
  }

  [[nodiscard]] Index leaves() const { return distances_.rows(); }
  [[nodiscard]] Index nodes() const { return std::ssize(neighbours_); }
  [[nodiscard]] const std::vector<Index>& neighbours(Index node) const { return neighbours_[node]; }

  /// The two neighbours of an inner node other than `but`.
  [[nodiscard]] std::array<Index, 2> others(Index node, Index but) const {
    const std::vector<Index>& all = neighbours_[node];
    return {all[all[0] == but ? 1 : 0], all[all[2] == but ? 1 : 2]};
  }

  /// The leaf nearest to an inner node among those that lie through its neighbour.
  [[nodiscard]] Index nearest_leaf(Index node, Index through) const { return side(node, through).front().leaf; }

  /// By how much the distances prefer the edge between two inner nodes to joining u's first other neighbour with v's
  /// `rival` one. It is the test that shaped the tree.
  [[nodiscard]] double margin(Index u, Index v, Index rival) const {
    const Side a = side(u, others(u, v)[0]);
    const Side b = side(u, others(u, v)[1]);
    const Side c = side(v, others(v, u)[rival]);
    const Side d = side(v, others(v, u)[1 - rival]);
    return between(a, c) + between(b, d) - between(a, b) - between(c, d);
  }

 private:
  struct Witness {
    Index leaf = 0;
    double weight = 0;
  };
  /// The leaves that stand for a subtree, the nearest first.
  using Side = std::vector<Witness>;

  [[nodiscard]] std::vector<Index> leaves_beyond(Index node, Index through) const {
    std::vector<Index> found;
    std::vector<std::pair<Index, Index>> steps{{node, through}};
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const auto [from, to] = steps[i];
      if (to < leaves()) found.push_back(to);
      for (const Index next : neighbours_[to]) {
        if (next != from) steps.emplace_back(to, next);
      }
    }
    return found;
  }

  /// Of the leaves through a neighbour, those nearest to `outside`. Their weights fall as the variance of a distance
  /// rises.
  [[nodiscard]] Side side(Index node, Index through, Index outside) const {
    std::vector<Index> near = leaves_beyond(node, through);
    const auto end = near.begin() + std::min<Index>(8, std::ssize(near));
    const auto key = [&](Index leaf) { return std::pair(distances_(outside, leaf), leaf); };
    std::partial_sort(near.begin(), end, near.end(), [&](Index a, Index b) { return key(a) < key(b); });
    Side witnesses;
    for (auto leaf = near.begin(); leaf != end; ++leaf)
      witnesses.push_back({*leaf, std::pow((key(near[0]).first + 1e-9) / (key(*leaf).first + 1e-9), 2) *
                                      std::exp(4 * (key(near[0]).first - key(*leaf).first))});
    return witnesses;
  }

  [[nodiscard]] Side side(Index node, Index through) const {
    const Index outside = side(through, node, leaves_beyond(node, through).front()).front().leaf;
    return side(node, through, outside);
  }

  [[nodiscard]] double between(const Side& a, const Side& b) const {
    double sum = 0;
    double total = 0;
    for (const Witness& x : a) {
      for (const Witness& y : b) {
        sum += x.weight * y.weight * distances_(x.leaf, y.leaf);
        total += x.weight * y.weight;
      }
    }
    return sum / total;
  }

  /// Which of three sides pairs with `a`, by the four-point condition. A tie goes to the first.
  [[nodiscard]] Index partner(const Side& a, const std::array<Side, 3>& rest) const {
    std::array<double, 3> sums{};
    for (Index i = 0; i < 3; ++i)
      sums[i] = between(a, rest[i]) + between(rest[(i + 1) % 3], rest[(i + 2) % 3]) + (i > 0 ? 1e-12 : 0);
    return std::min_element(sums.begin(), sums.end()) - sums.begin();
  }

  void link(Index a, Index b) {
    neighbours_[a].push_back(b);
    neighbours_[b].push_back(a);
  }

  void unlink(Index a, Index b) {
    std::erase(neighbours_[a], b);
    std::erase(neighbours_[b], a);
  }

  /// Walks from a near leaf for as long as the quartets point onward, and splits the edge where they stop.
  void insert(Index leaf, Index near) {
    Index from = near;
    Index to = neighbours_[near][0];
    while (to >= leaves()) {
      const auto [left, right] = others(to, from);
      const Index way = partner({{leaf, 1}}, {side(to, from, leaf), side(to, left, leaf), side(to, right, leaf)});
      if (way == 0) break;
      from = std::exchange(to, way == 1 ? left : right);
    }
    neighbours_.emplace_back();
    unlink(from, to);
    for (const Index end : {from, to, leaf}) link(end, nodes() - 1);
  }

  bool exchange_neighbours() {
    bool changed = false;
    for (Index u = leaves(); u < nodes(); ++u) {
      for (Index place = 0; place < 3; ++place) {
        const Index v = neighbours_[u][place];
        if (v < u) continue;
        const auto [a, b] = others(u, v);
        const auto [c, d] = others(v, u);
        const Index way = partner(side(u, a), {side(u, b), side(v, c), side(v, d)});
        if (way == 0) continue;
        unlink(u, b);
        unlink(v, way == 1 ? c : d);
        link(u, way == 1 ? c : d);
        link(v, b);
        changed = true;
      }
    }
    return changed;
  }

  const Matrix<double>& distances_;
  std::vector<std::vector<Index>> neighbours_;
  Index centre_;
};

}  // namespace latent::detail

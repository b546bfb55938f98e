#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <latent/core/detail/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <limits>
#include <vector>

namespace latent::detail {

/// Compares every entry with its mirror image only if a checksum says that some differ.
template <SparseRows View>
void check_adjacency(const Workers& workers, const View& a) {
  check_not_empty("adjacency", a);
  require(a.rows() == a.cols(), "adjacency is ", a.rows(), " x ", a.cols(), ", but must be square");
  check_entries(workers, "adjacency", a, Sign::nonnegative);
  const std::uint64_t checksum = workers.sum_blocks(a.rows(), 1024, [&](Range rows) {
    std::uint64_t sum = 0;
    for (Index i = rows.begin; i < rows.end; ++i) {
      const auto [columns, values, size] = a.row(i);
      for (Index e = 0; e < size; ++e) {
        const Index j = columns[e];
        const std::uint64_t hash =
            Random(std::bit_cast<std::int64_t>(double{values[e]}), std::min(i, j) * a.rows() + std::max(i, j)).bits();
        sum += i == j || values[e] == 0 ? 0 : i < j ? hash : 0 - hash;
      }
    }
    return sum;
  });
  for (Index i = 0; i < a.rows() && checksum != 0; ++i) {
    const auto [columns, values, size] = a.row(i);
    for (Index e = 0; e < size; ++e) {
      const double mirror = a.row(columns[e]).within({i, i + 1}).sum();
      require(std::abs(values[e] - mirror) <= 1e-6 * values[e], "adjacency(", i, ", ", columns[e], ") is ", values[e],
              " and its mirror image ", mirror, ", but it must be symmetric; add its transpose");
    }
  }
}

/// An undirected graph without self-loops, whose weights are scaled to a mean of 1.
class Graph {
 public:
  template <Real S>
  Graph(const Workers& workers, const SparseView<S>& a) {
    check_adjacency(workers, a);
    const auto all = a.stored({0, a.rows()});
    check_between("the number of nonzeros", all.size, 0, std::numeric_limits<int>::max(), "the limit");
    neighbours_.reserve(all.size);
    weights_.reserve(all.size);
    const auto for_each_edge = [&](Index i, const auto& visit) {
      const auto [columns, values, size] = a.row(i);
      for (Index e = 0; e < size; ++e) {
        if (columns[e] != i && values[e] > 0) visit(columns[e], double{values[e]});
      }
    };
    double mean = 0;
    double count = 0;
    for (Index i = 0; i < a.rows(); ++i)
      for_each_edge(i, [&](Index, double weight) {
        mean += weight;
        ++count;
      });
    mean /= count;
    degrees.resize(a.rows());
    for (Index i = 0; i < a.rows(); ++i) {
      for_each_edge(i, [&](Index j, double weight) {
        neighbours_.push_back(static_cast<int>(j));
        weights_.push_back(static_cast<float>(weight / mean));
      });
      starts_.push_back(static_cast<int>(weights_.size()));
      degrees[i] = edges(i).sum();
    }
  }

  [[nodiscard]] Index nodes() const { return degrees.size(); }
  /// Twice the number of edges.
  [[nodiscard]] Index ends() const { return std::ssize(weights_); }
  [[nodiscard]] SparseView<float> view() const {
    return {nodes(), nodes(), starts_.data(), neighbours_.data(), weights_.data()};
  }
  [[nodiscard]] Entries<float, int> edges(Index i) const { return view().row(i); }

  /// The mean weight of a pair of nodes.
  [[nodiscard]] double density() const { return degrees.mean() / static_cast<double>(std::max<Index>(1, nodes() - 1)); }

  /// Adds the weighted sum of a node's neighbours' rows. Those are all over memory, so it asks for them well ahead.
  template <Real S>
  void add_neighbours(Index i, const Matrix<S>& rows, S* sum) const {
    at_widest([&]<class Isa>() {
      constexpr Index ahead = 12;
      const Index width = rows.cols();
      for (Index e = starts_[i]; e < starts_[i + 1]; ++e) {
        const S* const later = rows.data() + width * neighbours_[std::min(e + ahead, ends() - 1)];
        for (Index j = 0; j < width; j += 64 / sizeof(S)) prefetch(later, j);
        prefetch(later, width - 1);
        add_scaled<Isa>(static_cast<S>(weights_[e]), &rows(neighbours_[e], 0), sum, width);
      }
    });
  }

  /// The adjacency matrix times a block.
  template <Real S>
  [[nodiscard]] Matrix<S> times(const Workers& workers, const Matrix<S>& block) const {
    Matrix<S> image(nodes(), block.cols());
    workers.for_blocks(nodes(), 256, [&](Range some) {
      rows_in(image, some).setZero();
      for (Index i = some.begin; i < some.end; ++i) add_neighbours(i, block, &image(i, 0));
    });
    return image;
  }

  Vector<double> degrees;

 private:
  std::vector<int> starts_{0};
  std::vector<int> neighbours_;
  std::vector<float> weights_;
};

/// Sets the weight from node i to each community.
inline void weigh_neighbours(const Graph& graph, const std::vector<Index>& labels, Index i, Vector<double>& weights) {
  weights.setZero();
  const auto [neighbours, values, size] = graph.edges(i);
  for (Index e = 0; e < size; ++e) weights[labels[neighbours[e]]] += values[e];
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/linalg/detail/accelerate.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/trees/detail/sites.hpp>
#include <latent/trees/model.hpp>
#include <vector>

namespace latent::detail {

/// All of a tree's distributions, one under another: k rows for each edge, and last the root's.
inline Matrix<double> stacked_rows(const LatentTree& tree) {
  const Index k = tree.states();
  Matrix<double> rows(tree.root() * k + 1, k);
  for (Index v = 0; v < tree.root(); ++v) std::copy_n(tree.transitions[v].data(), k * k, row_of(rows, v * k));
  std::copy_n(tree.root_distribution.data(), k, row_of(rows, tree.root() * k));
  return rows;
}

/// Felsenstein's pruning and its reverse, on a few site patterns at a time.
template <class Isa>
class Pruning {
 public:
  static constexpr Index width = std::min(lane_count, 4 * register_size<Isa, double>);

  Pruning(const LatentTree& shape, const Matrix<double>& rows)
      : parents_(shape.parents),
        rows_(rows),
        k_(rows.cols()),
        root_(shape.root()),
        leaves_(shape.leaves()),
        below_((root_ + 1) * k_),
        message_((root_ + 1) * k_),
        posterior_((root_ + 1) * k_) {}

  /// The patterns' log-likelihood. It adds their expected counts, over the probabilities themselves, to `ratios`.
  LATENT_INLINE double add(const SitePatterns& sites, Range patterns, Matrix<double>& ratios) {
    std::array<double, width> numbers{};
    std::copy_n(&sites.counts()[patterns.begin], patterns.size(), numbers.data());
    const Sites counts = lanes<Isa, width>(numbers.data());
    for (Sites& below : below_) below = 1;
    numbers.fill(static_cast<double>(k_));
    for (Index leaf = 0; leaf < leaves_; ++leaf) {
      std::copy_n(sites.of(leaf) + patterns.begin, patterns.size(), numbers.data());
      const Sites symbols = lanes<Isa, width>(numbers.data());
      const Sites is_missing = larger(symbols - static_cast<double>(k_ - 1), 0);
      for (Index s = 0; s < k_; ++s)
        below_[leaf * k_ + s] = larger(1 - abs(symbols - static_cast<double>(s)), is_missing);
    }
    const Sites logs = go_up();
    go_down(counts, ratios);
    return (counts * logs).sum();
  }

 private:
  using Sites = Lanes<Isa, double, width>;

  /// Returns the logarithm of each pattern's probability.
  LATENT_INLINE Sites go_up() {
    Sites logs = 0;
    Sites scale = 1;
    for (Index v = 0; v <= root_; ++v) {
      Sites* const below = &below_[v * k_];
      if (v >= leaves_) {
        Sites total = below[0] + tiny;
        for (Index s = 1; s < k_; ++s) total += below[s];
        scale *= total;
        total = 1 / total;
        for (Index s = 0; s < k_; ++s) below[s] *= total;
        if ((0 - scale).largest() > -1e-150) {
          logs += log(scale);
          scale = 1;
        }
      }
      for (Index s = 0; s < (v == root_ ? 1 : k_); ++s) {
        Sites sum = rows_(v * k_ + s, 0) * below[0] + tiny;
        for (Index t = 1; t < k_; ++t) sum += rows_(v * k_ + s, t) * below[t];
        message_[v * k_ + s] = sum;
        if (v < root_) below_[parents_[v] * k_ + s] *= sum;
      }
    }
    return logs + log(scale * message_[root_ * k_]);
  }

  LATENT_INLINE void go_down(const Sites& counts, Matrix<double>& ratios) {
    for (Index v = root_; v >= 0; --v) {
      for (Index s = 0; s < k_; ++s) posterior_[v * k_ + s] = 0;
      for (Index s = 0; s < (v == root_ ? 1 : k_); ++s) {
        const Sites above = (v == root_ ? counts : posterior_[parents_[v] * k_ + s]) / message_[v * k_ + s];
        for (Index t = 0; t < k_; ++t) {
          const Sites both = above * below_[v * k_ + t];
          ratios(v * k_ + s, t) += both.sum();
          if (v >= leaves_) posterior_[v * k_ + t] += rows_(v * k_ + s, t) * both;
        }
      }
    }
  }

  static constexpr double tiny = 1e-60;

  const std::vector<Index>& parents_;
  const Matrix<double>& rows_;
  Index k_;
  Index root_;
  Index leaves_;
  /// For each node and state: the chance of the leaves below it, the same given its parent's state, and its posterior.
  std::vector<Sites> below_;
  std::vector<Sites> message_;
  std::vector<Sites> posterior_;
};

/// The expected counts of all transitions, as `stacked_rows` has them, and under those the log-likelihood.
inline Matrix<double> expected_transitions(const Workers& workers, const SitePatterns& sites, const LatentTree& shape,
                                           const Matrix<double>& rows) {
  Matrix<double> sums = workers.sum_blocks(sites.size(), 512, [&](Range patterns) {
    Matrix<double> sum = Matrix<double>::Zero(rows.rows() + 1, rows.cols());
    at_widest([&]<class Isa>() {
      Pruning<Isa> pruning(shape, rows);
      for (Index first = patterns.begin; first < patterns.end; first += pruning.width)
        sum(rows.rows(), 0) += pruning.add(sites, {first, std::min(first + pruning.width, patterns.end)}, sum);
    });
    return sum;
  });
  set_products(sums.data(), rows.data(), sums.data(), rows.size());
  return sums;
}

/// EM with Anderson's extrapolation, on the roots of the probabilities, until a step promises under `tolerance` nats.
inline void polish_tree(const Workers& workers, const SitePatterns& sites, Index max_iterations, double tolerance,
                        LatentTree& tree) {
  const Index k = tree.states();
  const Index height = tree.root() * k + 1;
  const auto as_point = [](const Matrix<double>& rows) { return Vector<double>(flattened(rows).cwiseSqrt()); };
  Matrix<double> rows;
  Step last;
  const auto step = [&](const Vector<double>& x) {
    rows = as_distributions(tabulate(height, k, [&](Index i, Index s) { return squared(x[i * k + s]); }), 1e-12);
    const Matrix<double> sums = expected_transitions(workers, sites, tree, rows);
    const Matrix<double> next = as_distributions(sums.topRows(height), 1e-12);
    const double gain =
        sum_over(rows.size(), [&](Index i) { return sums.data()[i] * std::log(next.data()[i] / rows.data()[i]); });
    return last = {as_point(next), -sums(height, 0) / sites.counts().sum(), gain, gain <= tolerance};
  };
  const auto keep = [&] {
    for (Index v = 0; v < tree.root(); ++v) tree.transitions[v] = rows.middleRows(v * k, k);
    tree.root_distribution = rows.bottomRows(1);
    tree.report.log_likelihood = -last.loss;
    tree.report.residual = last.gain;
  };
  const Report run = accelerate(workers, as_point(stacked_rows(tree)), {"polish", max_iterations, 1e-12}, step, keep);
  tree.report.iterations = run.iterations;
  tree.report.passes += run.iterations;
  tree.report.absorb(run);
}

}  // namespace latent::detail

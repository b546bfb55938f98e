#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/core/detail/entrywise.hpp>
#include <numbers>
#include <utility>
#include <vector>

namespace latent {

/// A random stream named by a seed and a stream number, so that each row or block can have its own.
///
/// The generator is SplitMix64 (Steele, Lea, Flood 2014). The distributions are written out because those of `std::`
/// differ between standard libraries.
class Random {
 public:
  explicit Random(std::int64_t seed, Index stream = 0)
      : state_(mix(mix(static_cast<std::uint64_t>(seed) + increment) + static_cast<std::uint64_t>(stream))) {}

  std::uint64_t bits() { return mix(state_ += increment); }

  /// In the open interval (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }

  /// One of 0, ..., count - 1.
  Index below(Index count) { return static_cast<Index>(bits() % static_cast<std::uint64_t>(count)); }

  /// An index, with probability in proportion to its weight.
  template <DenseInput Weights>
  Index choose(const Weights& weights) {
    double rest = uniform() * weights.sum();
    Index chosen = 0;
    for (Index i = 0; i < weights.size() && rest > 0; rest -= weights(i++)) {
      if (weights(i) > 0) chosen = i;
    }
    return chosen;
  }

  /// `count` different ones of 0, ..., among - 1, ascending (Knuth's selection sampling). O(among).
  std::vector<Index> subset(Index count, Index among) {
    std::vector<Index> chosen;
    for (Index i = 0; std::ssize(chosen) < std::min(count, among); ++i) {
      if (below(among - i) < count - std::ssize(chosen)) chosen.push_back(i);
    }
    return chosen;
  }

  void shuffle(std::vector<Index>& items) {
    for (Index i = 1; i < std::ssize(items); ++i) std::swap(items[i], items[below(i + 1)]);
  }

  /// -1 or 1.
  double sign() { return bits() >> 63U == 0 ? -1 : 1; }

  /// Standard normal, by Box and Muller's transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// The logarithm of a Gamma(shape, 1) draw (Marsaglia, Tsang 2000); at small shapes the draw itself underflows.
  double log_of_gamma(double shape) {
    const double boost = shape < 1 ? std::log(uniform()) / shape : 0;
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    while (true) {
      const double x = normal();
      const double root = 1 + x / std::sqrt(9 * d);
      const double v = root * root * root;
      if (v > 0 && std::log(uniform()) < x * x / 2 + d * (1 - v + std::log(v))) return boost + std::log(d * v);
    }
  }

  /// A point of the simplex, from the symmetric Dirichlet distribution.
  RowVector<double> dirichlet(Index size, double concentration) {
    RowVector<double> point(size);
    std::generate_n(point.data(), size, [&] { return log_of_gamma(concentration); });
    const double peak = size > 0 ? *std::max_element(point.data(), point.data() + size) : 0;
    const double total = detail::sum_over(size, [&](Index i) { return point[i] = std::exp(point[i] - peak); });
    return detail::entrywise(std::move(point), [&](double share) { return share / total; });
  }

  /// Independent standard normal entries.
  Matrix<double> normal_matrix(Index rows, Index cols) {
    Matrix<double> matrix(rows, cols);
    std::generate_n(matrix.data(), matrix.size(), [this] { return normal(); });
    return matrix;
  }

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
    return x ^ (x >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

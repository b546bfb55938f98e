#include <algorithm>
#include <latent/core/random.hpp>
#include <vector>

#include "support/testing.hpp"

namespace latent {
namespace {

/// Kolmogorov and Smirnov's statistic times sqrt(n), which exceeds 1.95 with probability 0.001.
template <class Draw, class Cdf>
double ks_statistic(const Draw& draw, const Cdf& cdf) {
  constexpr int n = 20000;
  std::vector<double> sample(n);
  std::generate(sample.begin(), sample.end(), draw);
  std::sort(sample.begin(), sample.end());
  double largest = 0;
  for (int i = 0; i < n; ++i) largest = std::max(largest, std::abs(cdf(sample[i]) - (i + 0.5) / n));
  return largest * std::sqrt(n);
}

TEST_CASE("Draws follow their distributions") {
  Random random(1);
  CHECK(ks_statistic([&] { return random.uniform(); }, [](double x) { return x; }) < 1.95);
  CHECK(ks_statistic([&] { return random.normal(); },
                     [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }) < 1.95);
  CHECK(ks_statistic([&] { return std::exp(random.log_of_gamma(0.5)); },
                     [](double x) { return std::erf(std::sqrt(x)); }) < 1.95);
  CHECK(ks_statistic([&] { return std::exp(random.log_of_gamma(2)); },
                     [](double x) { return 1 - (1 + x) * std::exp(-x); }) < 1.95);
  CHECK(ks_statistic([&] { return random.dirichlet(3, 1)[0]; }, [](double x) { return x * (2 - x); }) < 1.95);
  CHECK(std::abs(random.dirichlet(5, 1e-6).sum() - 1) < 1e-15);
}

TEST_CASE("Streams repeat, and neighbouring streams and seeds are unrelated") {
  CHECK(Random(3, 4).bits() == Random(3, 4).bits());
  CHECK(Random(3, 4).bits() != Random(4, 3).bits());
  Index next = 0;
  CHECK(ks_statistic([&] { return Random(0, next++).uniform(); }, [](double x) { return x; }) < 1.95);
  CHECK(ks_statistic([&] { return Random(next++).uniform(); }, [](double x) { return x; }) < 1.95);
}

TEST_CASE("Every subset is as likely as another") {
  Random random(5);
  Matrix<double> shares = Matrix<double>::Zero(4, 4);
  for (int draw = 0; draw < 12000; ++draw) {
    const std::vector<Index> pair = random.subset(2, 4);
    shares(pair.at(0), pair.at(1)) += 1.0 / 2000;
  }
  CHECK(max_difference(shares, Matrix<double>{{0, 1, 1, 1}, {0, 0, 1, 1}, {0, 0, 0, 1}, {0, 0, 0, 0}}) < 0.08);
}

}  // namespace
}  // namespace latent

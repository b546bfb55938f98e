#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/general_eigen.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/moments/pearson_root.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace latent::detail {

/// The third to sixth cumulants of a variable with mean 0 and variance 1.
struct Cumulants {
  double k3 = 0;
  double k4 = 0;
  double k5 = 0;
  double k6 = 0;

  /// Whether a sample of this size could have its odd cumulants by chance.
  [[nodiscard]] bool looks_symmetric(double n) const {
    const double heavy_tails = std::pow(1 + std::max(k4, 0.0), 2);
    return k3 * k3 * n < 16 * 6 * heavy_tails && k5 * k5 * n < 16 * 120 * heavy_tails * heavy_tails;
  }
};

/// Of the projection of centred rows on each row of `directions`, with its variance. One pass.
inline std::vector<std::pair<Cumulants, double>> projected_cumulants(const DenseReader& rows,
                                                                     const Matrix<double>& directions) {
  const Matrix<double> moments = rows.mean(directions.rows(), 5, [&](const RowBlock& block, Matrix<double>& sum) {
    const Matrix<double> along = multiply(directions, block.x);
    RowVector<double> power;
    for (Index i = 0; i < along.rows(); ++i) {
      power = along.row(i).cwiseProduct(block.weights);
      for (double& total : sum.row(i)) total += (power.array() *= along.row(i).array()).sum();
    }
  });
  std::vector<std::pair<Cumulants, double>> result;
  for (const auto& m : moments.rowwise()) {
    const auto standard = [&](Index order) { return m[order - 2] / std::pow(m[0], static_cast<double>(order) / 2); };
    const double k3 = standard(3);
    result.emplace_back(
        Cumulants{k3, standard(4) - 3, standard(5) - 10 * k3, standard(6) - 15 * standard(4) - 10 * k3 * k3 + 30},
        m[0]);
  }
  return result;
}

/// Coefficients, from the constant's up.
using Polynomial = Vector<double>;

inline Polynomial times(const Polynomial& a, const Polynomial& b) {
  Polynomial product = Polynomial::Zero(a.size() + b.size() - 1);
  for (Index i = 0; i < a.size(); ++i) add_scaled(a[i], b.data(), &product[i], b.size());
  return product;
}

inline double value_at(const Polynomial& a, double x) {
  double value = 0;
  for (Index i = a.size() - 1; i >= 0; --i) value = value * x + a[i];
  return value;
}

/// The real eigenvalues of the companion matrix.
inline std::vector<double> real_roots(const Polynomial& a) {
  const Index degree = a.size() - 1;
  const auto pairs = general_eigen(tabulate(degree, degree, [&](Index i, Index j) {
    return j == degree - 1 ? -a[i] / a[degree] : i == j + 1 ? 1 : 0;
  }));
  if (!pairs) return {};
  std::vector<double> roots;
  for (const std::complex<double> root : pairs->values) {
    // Rounding turns a double root into a pair just off the line.
    if (0 <= root.imag() && root.imag() <= 1e-7) roots.push_back(root.real());
  }
  std::sort(roots.begin(), roots.end());
  roots.erase(std::unique(roots.begin(), roots.end(), [](double x, double y) { return y - x <= 1e-7; }), roots.end());
  return roots;
}

/// The two values, with their probabilities, of a variable of mean 0 whose values have this sum and negative product.
inline PearsonRoot two_points(double sum, double product) {
  const double gap = std::sqrt(sum * sum - 4 * product);
  return {.weights = {(gap + sum) / (2 * gap), (gap - sum) / (2 * gap)}, .means = {(sum - gap) / 2, (sum + gap) / 2}};
}

/// The root whose means have the product p, and whose variances are 1 + p + slope x mean, if those are positive.
inline std::optional<PearsonRoot> pearson_root(const Cumulants& c, double p, double slope) {
  const double s = -c.k3 / p - 3 * slope;
  PearsonRoot root = two_points(s, p);
  double sixth_moment = 0;
  for (const int j : {0, 1}) {
    const double m2 = root.means[j] * root.means[j];
    const double v = 1 + p + slope * root.means[j];
    if (!(v > 0 && root.weights[j] > 0)) return std::nullopt;
    root.deviations[j] = std::sqrt(v);
    sixth_moment += root.weights[j] * (m2 * m2 * m2 + 15 * m2 * m2 * v + 45 * m2 * v * v + 15 * v * v * v);
  }
  root.sixth_moment_error = std::abs(sixth_moment - (c.k6 + 15 * c.k4 + 10 * c.k3 * c.k3 + 15));
  return root;
}

/// With equal means the five equations say too little. The variances then have variance k4 / 3 and third moment k6 /
/// 15.
inline std::optional<PearsonRoot> equal_means_root(const Cumulants& c) {
  if (!(c.k4 > 0)) return std::nullopt;
  const PearsonRoot variances = two_points(c.k6 / (5 * c.k4), -c.k4 / 3);
  if (!(variances.means[0] > -1)) return std::nullopt;
  return PearsonRoot{variances.weights, {}, {std::sqrt(1 + variances.means[0]), std::sqrt(1 + variances.means[1])}};
}

/// Pearson's nonic in p. The fourth cumulant makes 6 p^2 slope^2 = Q(p), and the fifth p D(p) slope = N(p).
inline std::vector<PearsonRoot> unequal_means_roots(const Cumulants& c) {
  const Polynomial q{{c.k3 * c.k3, c.k4, 0, 2}};
  const Polynomial d{{4 * c.k3 * c.k3, 3 * c.k4, 0, 2}};
  const Polynomial n{{-2 * c.k3 * c.k3 * c.k3, -3 * c.k3 * c.k4, -c.k5, 2 * c.k3}};
  Polynomial nonic = times(times(d, d), q);
  nonic.head(7) -= 6 * times(n, n);
  std::vector<PearsonRoot> roots;
  for (const double p : real_roots(nonic)) {
    if (!(-1 < p && p < -1e-4) || value_at(q, p) < -1e-9) continue;
    const double by_fourth = std::sqrt(std::max(value_at(q, p), 0.0) / 6) / -p;
    // Where D vanishes, so does N, and both signs of the slope solve the equations.
    const std::vector slopes = std::abs(value_at(d, p)) > 1e-6 * std::abs(p * p * p)
                                   ? std::vector{value_at(n, p) / (p * value_at(d, p))}
                                   : std::vector{by_fourth, -by_fourth};
    for (const double slope : slopes) {
      if (const auto root = pearson_root(c, p, slope)) roots.push_back(*root);
    }
  }
  std::sort(roots.begin(), roots.end(), [](const PearsonRoot& a, const PearsonRoot& b) {
    return a.sixth_moment_error != b.sixth_moment_error ? a.sixth_moment_error < b.sixth_moment_error
                                                        : a.weights[0] < b.weights[0];
  });
  return roots;
}

inline std::vector<PearsonRoot> pearson_roots(const Cumulants& c, double sample_size) {
  std::vector<PearsonRoot> roots = unequal_means_roots(c);
  if (const auto root = equal_means_root(c); root && c.looks_symmetric(sample_size)) roots.insert(roots.begin(), *root);
  return roots;
}

}  // namespace latent::detail

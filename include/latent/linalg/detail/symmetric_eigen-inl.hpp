#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <limits>
#include <utility>
#include <vector>

namespace latent {

namespace detail {

/// A = Q' T Q for a tridiagonal T, and then for a diagonal one. Eigen's solver would add much to the time that a
/// user's file needs to compile.
class Tridiagonal {
 public:
  /// By Householder's reflections, from the last row up. `a` is symmetric, with entries of at most 1.
  explicit Tridiagonal(Matrix<double> a)
      : diagonal(a.rows()), rows(Matrix<double>::Zero(a.rows(), padded(a.rows()))), n_(a.rows()), below_(n_) {
    std::vector<double> w(n_);
    for (Index i = n_ - 1; i >= 0; --i) {
      diagonal[i] = a(i, i);
      if (i == 0) break;
      double* const v = &a(i, 0);
      below_[i - 1] = make_reflector(v, i);
      // (I - v v') A (I - v v') = A - v w' - w v'.
      for (Index j = 0; j < i; ++j) w[j] = dot(&a(j, 0), v, i);
      add_scaled(-dot(w.data(), v, i) / 2, v, w.data(), i);
      for (Index j = 0; j < i; ++j) {
        add_scaled(-v[j], w.data(), &a(j, 0), i);
        add_scaled(-w[j], v, &a(j, 0), i);
      }
    }
    for (Index i = 0; i < n_; ++i) {
      for (Index j = 0; j < i; ++j) add_scaled(-dot(&rows(j, 0), &a(i, 0), i), &a(i, 0), &rows(j, 0), i);
      rows(i, i) = 1;
    }
  }

  /// QR steps with Wilkinson's shift. False if they did not converge, as on NaN.
  bool diagonalize() {
    const auto is_split_after = [&](Index i) {
      return std::abs(below_[i]) <=
             std::numeric_limits<double>::epsilon() * (std::abs(diagonal[i]) + std::abs(diagonal[i + 1])) / 2 + 1e-100;
    };
    for (Index last = n_ - 1, steps = 0; last > 0;) {
      Index first = last;
      while (first > 0 && !is_split_after(first - 1)) --first;
      if (first > 0) below_[first - 1] = 0;
      if (first < last && ++steps > 30 * n_) return false;
      first == last ? void(--last) : chase_bulge(first, last);
    }
    return true;
  }

  Vector<double> diagonal;
  /// Q, padded.
  Matrix<double> rows;

 private:
  /// Turns x into the v of length sqrt(2), or 0, whose reflection takes x to its last axis. Returns where x lands.
  static double make_reflector(double* x, Index size) {
    const double last = x[size - 1];
    const double others = dot(x, x, size - 1);
    const double landing = others < 1e-200 ? last : -std::copysign(std::sqrt(others + last * last), last);
    const double scale = others < 1e-200 ? 0 : 1 / std::sqrt(landing * (landing - last));
    x[size - 1] -= landing;
    for (Index j = 0; j < size; ++j) x[j] *= scale;
    return landing;
  }

  void chase_bulge(Index first, Index last) {
    const double half_gap = (diagonal[last - 1] - diagonal[last]) / 2;
    const double coupling = below_[last - 1] * below_[last - 1];
    double x = diagonal[first] - diagonal[last] +
               coupling / (half_gap + std::copysign(std::sqrt(half_gap * half_gap + coupling), half_gap));
    double bulge = below_[first];
    for (Index i = first; i < last; ++i) {
      const double length = std::sqrt(x * x + bulge * bulge);
      const double c = length > 1e-150 ? x / length : 1;
      const double s = length > 1e-150 ? bulge / length : 0;
      if (i > first) below_[i - 1] = length;
      const double turned = s * (diagonal[i + 1] - diagonal[i]) + 2 * c * below_[i];
      diagonal[i] += s * turned;
      diagonal[i + 1] -= s * turned;
      x = below_[i] = c * turned - below_[i];
      bulge = s * below_[i + 1];
      if (i + 1 < last) below_[i + 1] *= c;
      rotate(c, s, &rows(i, 0), &rows(i + 1, 0), rows.cols());
    }
  }

  Index n_;
  std::vector<double> below_;
};

LATENT_LINKED Eigenpairs<double> eigenpairs(Matrix<double> a) {
  const Index n = a.rows();
  double unit = std::numeric_limits<double>::min();
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j <= i; ++j) unit = std::max(unit, std::abs(a(i, j)));
  }
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j <= i; ++j) a(j, i) = a(i, j) /= unit;
  }
  Tridiagonal form(std::move(a));
  Eigenpairs<double> pairs{Vector<double>(n), Matrix<double>(n, n)};
  if (!form.diagonalize()) pairs.report.stop(Status::iteration_limit, "the QR iteration did not converge");
  for (Index place = 0; const Index j : top_indices(form.diagonal, n)) {
    for (Index i = 0; i < n; ++i) pairs.vectors(i, place) = form.rows(j, i);
    pairs.values[place++] = unit * form.diagonal[j];
  }
  return pairs;
}

}  // namespace detail

LATENT_LINKED Eigenpairs<double> symmetric_eigen(Matrix<double> a) {
  require(a.rows() == a.cols(), "A is ", a.rows(), " x ", a.cols(), ", but must be square");
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j <= i; ++j) detail::check_entry("A", i, j, a(i, j), detail::Sign::any);
  }
  return detail::eigenpairs(std::move(a));
}

}  // namespace latent

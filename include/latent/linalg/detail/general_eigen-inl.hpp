#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/general_eigen.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

namespace latent::detail {

/// A = Q' T Q, where T is triangular but for 2 x 2 blocks on its diagonal (Golub and Van Loan, section 7.5).
class RealSchur {
 public:
  /// Rotates to Hessenberg's form. The entries of `a` are at most 1.
  explicit RealSchur(Matrix<double> a) : n_(a.rows()), t_(std::move(a)), q_(identity(n_)) {
    for (Index j = 0; j < n_; ++j) {
      for (Index i = n_ - 2; i > j; --i) eliminate_below(i, j, n_);
    }
  }

  /// False if it did not converge, as on NaN.
  bool triangularize() {
    for (Index last = n_ - 1, steps = 0; last > 0;) {
      Index first = last;
      while (first > 0 && !is_split_before(first)) --first;
      if (first > 0) t_(first, first - 1) = 0;
      if (last - first < 2) {
        last = first - 1;
        steps = 0;
      } else if (++steps > 300) {
        return false;
      } else {
        francis_step(first, last, steps % 10 == 0);
      }
    }
    return true;
  }

  [[nodiscard]] GeneralEigenpairs eigenpairs() const {
    GeneralEigenpairs pairs;
    Matrix<double> of_triangle = Matrix<double>::Zero(n_, n_);
    for (Range block; block.end < n_;) {
      block = {block.end, block.end + (is_block_at(block.end) ? 2 : 1)};
      const std::array<Complex, 2> values = values_of(block);
      for (Index j = block.begin; j < block.end; ++j) {
        const Complex value = pairs.values.emplace_back(values[j - block.begin]);
        const std::vector<Complex> x = eigenvector(block, value.imag() < 0 ? std::conj(value) : value);
        for (Index i = 0; i < block.end; ++i) of_triangle(i, j) = value.imag() < 0 ? x[i].imag() : x[i].real();
      }
    }
    pairs.vectors = multiply(q_.transpose(), of_triangle);
    return pairs;
  }

 private:
  using Complex = std::complex<double>;
  static constexpr double epsilon = std::numeric_limits<double>::epsilon();

  [[nodiscard]] bool is_block_at(Index i) const { return i >= 0 && i + 1 < n_ && t_(i + 1, i) != 0; }

  [[nodiscard]] bool is_split_before(Index i) const {
    return std::abs(t_(i, i - 1)) <= epsilon * std::max(std::abs(t_(i - 1, i - 1)) + std::abs(t_(i, i)), 1e-3);
  }

  /// Turns axes i and i + 1 so that (x, y) goes to (length, 0). Those columns are zero from row `height` on.
  double turn(Index i, double x, double y, Index height) {
    const double length = std::sqrt(x * x + y * y);
    if (length < 1e-150) return x;
    const double c = x / length;
    const double s = y / length;
    rotate(c, s, &t_(i, 0), &t_(i + 1, 0), n_);
    rotate(c, s, &q_(i, 0), &q_(i + 1, 0), n_);
    for (Index row = 0; row < height; ++row) {
      const double left = t_(row, i);
      t_(row, i) = c * left + s * t_(row, i + 1);
      t_(row, i + 1) = c * t_(row, i + 1) - s * left;
    }
    return length;
  }

  void eliminate_below(Index i, Index j, Index height) {
    turn(i, t_(i, j), t_(i + 1, j), height);
    t_(i + 1, j) = 0;
  }

  /// Two QR steps at once, shifted by the last block's eigenvalues. An `unusual` shift breaks a cycle.
  void francis_step(Index first, Index last, bool unusual) {
    const Complex aside =
        t_(last, last) + Complex(0.75, 0.66) * (std::abs(t_(last, last - 1)) + std::abs(t_(last - 1, last - 2)));
    const auto [one, other] = unusual ? std::array{aside, std::conj(aside)} : values_of({last - 1, last + 1});
    // The first column of (T - one) (T - other). Differences come first, since eigenvalues may be close.
    const double below = t_(first + 1, first);
    const double x = ((t_(first, first) - one) * (t_(first, first) - other)).real() + t_(first, first + 1) * below;
    const double y = below * ((t_(first, first) - one) + (t_(first + 1, first + 1) - other)).real();
    const double z = below * t_(first + 2, first + 1);
    const auto height = [&](Index column) { return std::min(column + 5, last + 1); };
    turn(first, x, turn(first + 1, y, z, height(first)), height(first));
    for (Index j = first; j + 2 <= last; ++j) {
      if (j + 3 <= last) eliminate_below(j + 2, j, height(j));
      eliminate_below(j + 1, j, height(j));
    }
  }

  [[nodiscard]] std::array<Complex, 2> values_of(Range block) const {
    const Index i = block.begin;
    if (block.size() == 1) return {t_(i, i), t_(i, i)};
    const double mean = (t_(i, i) + t_(i + 1, i + 1)) / 2;
    const double square = squared((t_(i, i) - t_(i + 1, i + 1)) / 2) + t_(i, i + 1) * t_(i + 1, i);
    const Complex root = square < 0 ? Complex(0, std::sqrt(-square)) : Complex(std::sqrt(square));
    return {mean + root, mean - root};
  }

  /// T's eigenvector for one of a block's values, by substituting back through the blocks above it.
  [[nodiscard]] std::vector<Complex> eigenvector(Range block, Complex value) const {
    std::vector<Complex> x(block.end, 0);
    const auto shifted = [&](Index i) { return t_(i, i) - value; };
    const auto rest = [&](Index i, Index from) {
      Complex sum = 0;
      for (Index j = from; j < block.end; ++j) sum -= t_(i, j) * x[j];
      return sum;
    };
    const auto pivot = [](Complex z, double least) { return std::norm(z) > least * least ? z : Complex(least); };
    const Index top = block.begin;
    if (block.size() == 1) {
      x[top] = 1;
    } else if (std::norm(shifted(top)) + squared(t_(top, top + 1)) >
               std::norm(shifted(top + 1)) + squared(t_(top + 1, top))) {
      x[top] = t_(top, top + 1);
      x[top + 1] = -shifted(top);
    } else {
      x[top] = -shifted(top + 1);
      x[top + 1] = t_(top + 1, top);
    }
    for (Index i = top - 1; i >= 0; --i) {
      if (is_block_at(i - 1)) {
        const Complex upper = rest(i - 1, i + 1);
        const Complex lower = rest(i, i + 1);
        const double size =
            std::max({std::abs(shifted(i - 1)), std::abs(shifted(i)), std::abs(t_(i - 1, i)), std::abs(t_(i, i - 1))});
        const Complex determinant = pivot(shifted(i - 1) * shifted(i) - t_(i - 1, i) * t_(i, i - 1), epsilon * size);
        x[i] = (shifted(i - 1) * lower - t_(i, i - 1) * upper) / determinant;
        x[i - 1] = (shifted(i) * upper - t_(i - 1, i) * lower) / determinant;
        --i;
      } else {
        x[i] = rest(i, i + 1) / pivot(shifted(i), epsilon);
      }
    }
    return x;
  }

  Index n_;
  Matrix<double> t_;
  Matrix<double> q_;
};

LATENT_LINKED std::optional<GeneralEigenpairs> general_eigen(const Matrix<double>& a) {
  const double unit = std::max(largest_size(a), std::numeric_limits<double>::min());
  RealSchur form(entrywise(a, [&](double entry) { return entry / unit; }));
  if (!all_finite(a) || !form.triangularize()) return std::nullopt;
  GeneralEigenpairs pairs = form.eigenpairs();
  for (std::complex<double>& value : pairs.values) value *= unit;
  return pairs;
}

}  // namespace latent::detail

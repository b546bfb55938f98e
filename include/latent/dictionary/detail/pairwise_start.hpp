#pragma once

#include <algorithm>
#include <latent/dictionary/detail/candidates.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/whiten.hpp>

namespace latent::detail {

/// The fourth cumulant of white signals on the unit sphere, scaled so that Gaussian signals give zero. For sparse sums
/// of atoms it is about a sum of their fourth powers. Float is ample for a start.
class SphereCumulant {
 public:
  explicit SphereCumulant(const Matrix<double>& signals) : y_(signals.cast<float>()) {}

  /// K(u, v, x, .) for each row of the three: mean(<u,y> <v,y> <x,y> y) - <u,v> x - <u,x> v - <v,x> u.
  [[nodiscard]] Matrix<double> apply(const Matrix<double>& u, const Matrix<double>& v, const Matrix<double>& x) const {
    Matrix<float> all(y_.cols(), 3 * x.rows());
    all << u.transpose().cast<float>(), v.transpose().cast<float>(), x.transpose().cast<float>();
    Matrix<double> image = moment(all, x.rows());
    for (Index i = 0; i < x.rows(); ++i) {
      image.row(i) -= u.row(i).dot(v.row(i)) * x.row(i) + u.row(i).dot(x.row(i)) * v.row(i);
      image.row(i) -= v.row(i).dot(x.row(i)) * u.row(i);
    }
    return image;
  }

  /// K(x, x, x, .) for unit rows.
  [[nodiscard]] Matrix<double> apply(const Matrix<double>& x) const {
    return moment(x.transpose().cast<float>(), x.rows()) - 3 * x;
  }

 private:
  /// `columns` holds `count` triples as three blocks side by side, or one block that stands for all three.
  [[nodiscard]] Matrix<double> moment(const Matrix<float>& columns, Index count) const {
    constexpr Index block = 240;
    const Index step = (columns.cols() - count) / 2;
    Matrix<float> sum = Matrix<float>::Zero(y_.cols(), count);
    for (Index first = 0; first < y_.rows(); first += block) {
      const auto y = y_.middleRows(first, std::min(block, y_.rows() - first));
      Matrix<float> dots = multiply(y, columns);
      const auto triple = [](const auto& a, const auto& b, const auto& c) LATENT_INLINE { return a * (b * c); };
      for (Index i = 0; i < dots.rows(); ++i) {
        float* const row = row_of(dots, i);
        set_row(row, count, triple, row, row + step, row + 2 * step);
      }
      add_product(sum, 1, y.transpose(), dots.leftCols(count));
    }
    const auto d = static_cast<double>(y_.cols());
    return sum.transpose().cast<double>() * (d * (d + 2) / static_cast<double>(y_.rows()));
  }

  Matrix<float> y_;
};

/// From unit signals.
inline Matrix<double> pairwise_start(const Workers& workers, const Matrix<double>& x, Index atom_count,
                                     Index pairs_per_atom, Report& report) {
  constexpr int pair_steps = 2;
  constexpr int own_steps = 4;
  const Whitening<double> whitening = whiten_signals(workers, x, atom_count);
  Matrix<double> y = product(workers, x, whitening.map);
  normalize_rows(y);
  const SphereCumulant cumulant(y);
  const auto try_pairs = [&](const SignalPairs& pairs) {
    Candidates found{pairs.u + pairs.v};
    for (int step = 0; step < pair_steps + own_steps; ++step) {
      normalize_rows(found.directions);
      const Matrix<double> before = found.directions;
      found.directions = step < pair_steps ? cumulant.apply(pairs.u, pairs.v, before) : cumulant.apply(before);
      found.scores = before.cwiseProduct(found.directions).rowwise().sum();
    }
    normalize_rows(found.directions);
    return found;
  };
  const Candidates candidates = gather_candidates(workers, y, pairs_per_atom * atom_count, report, try_pairs);
  Matrix<double> atoms = multiply(distinct_directions(candidates, atom_count), whitening.inverse.transpose());
  normalize_rows(atoms);
  return atoms;
}

}  // namespace latent::detail

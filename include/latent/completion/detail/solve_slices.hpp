#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/completion/detail/observations.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/logistic.hpp>
#include <latent/linalg/detail/solve.hpp>
namespace latent::detail {

enum class Loss : std::uint8_t { squared, logistic };

/// Twice the negative log-likelihood of a value, which under the logistic loss is 0 or 1.
inline double loss_of(Loss loss, double value, double fitted) {
  if (loss == Loss::squared) return (value - fitted) * (value - fitted);
  return 2 * (softplus(fitted) - value * fitted);
}

/// Half a step of alternating least squares: a ridge regression for each slice of one mode. An entry's features are its
/// row in the other mode's factor.
struct SliceRegression {
  const Slicing& slicing;
  const Matrix<double>& other;
  /// For each coefficient.
  Vector<double> ridges;
  /// What is added to the prediction, for each index of the other mode; or empty.
  Vector<double> offsets = {};
  const Vector<double>* weights = nullptr;
  /// The logistic loss takes one Newton step from the present coefficients.
  Loss loss = Loss::squared;

  /// Updates a row of coefficients for each slice, and returns the weighted loss that they leave.
  double solve(const Workers& workers, Matrix<double>& coefficients) const {
    const Index block = std::max<Index>(1, 4096 * slicing.slices() / (slicing.values.size() + 1));
    return workers.sum_blocks(slicing.slices(), block, [&](Range slices) { return solve_some(slices, coefficients); });
  }

 private:
  /// An entry in each row: its features, and then its value less its offset. The rest is zero.
  void gather(Range entries, Matrix<double>& rows) const {
    constexpr Index ahead = 8;
    const Index k = ridges.size();
    for (Index e = entries.begin; e < entries.end; ++e) {
      const double* const later = other.data() + k * slicing.others(std::min(e + ahead, slicing.values.size() - 1), 0);
      for (Index j = 0; j < k; j += 8) prefetch(later, j);
      rows.row(e - entries.begin).head(k) = other.row(slicing.others(e, 0));
      rows(e - entries.begin, k) = slicing.values[e] - offset(e);
    }
  }

  [[nodiscard]] double offset(Index e) const { return offsets.size() > 0 ? offsets[slicing.others(e, 0)] : 0; }
  [[nodiscard]] double weight(Index e) const { return weights != nullptr ? (*weights)[slicing.places[e]] : 1; }

  /// Turns gathered rows into those of a plain least-squares problem.
  void weigh(Range entries, const RowVector<double>& present, Matrix<double>& rows) const {
    const Index k = ridges.size();
    for (Index e = entries.begin; e < entries.end; ++e) {
      auto row = rows.row(e - entries.begin);
      double curvature = 1;
      if (loss == Loss::logistic) {
        const double own = row.head(k).dot(present);
        const double chance = logistic(own + offset(e));
        curvature = std::max(chance * (1 - chance), 0.05);  // the floor keeps the step from overshooting
        row[k] = own + (slicing.values[e] - chance) / curvature;
      }
      row *= std::sqrt(curvature * weight(e));
    }
  }

  LATENT_HOT double solve_some(Range slices, Matrix<double>& coefficients) const {
    const Index k = ridges.size();
    const Index width = divide_up(k + 1, doubles_in_line) * doubles_in_line;
    const bool is_plain = weights == nullptr && loss == Loss::squared;
    Matrix<double> rows;
    Matrix<double> weighted;
    Matrix<double> normal(k + 1, width);
    double total = 0;
    for (Index i = slices.begin; i < slices.end; ++i) {
      const Range entries = slicing.entries(i);
      if (rows.rows() < entries.size()) rows.setZero(entries.size(), width);
      gather(entries, rows);
      normal.setZero();
      if (entries.size() > 0) {
        if (!is_plain) weigh(entries, coefficients.row(i), weighted = rows.topRows(entries.size()));
        const auto design = (is_plain ? rows : weighted).topRows(entries.size());
        add_product(normal, 1, design.leftCols(k + 1).transpose(), design, Part::lower);
      }
      // With too few entries and no ridge, the least bit of one picks the shortest solution.
      const double least = 1e-10 * normal.diagonal().head(k).sum();
      for (Index j = 0; j < k; ++j) normal(j, j) += std::max(ridges[j], entries.size() < k ? least : 0);
      solve_bordered(normal, &coefficients(i, 0));
      for (Index e = entries.begin; e < entries.end; ++e) {
        const double own = rows.row(e - entries.begin).head(k).dot(coefficients.row(i));
        total += weight(e) * (loss == Loss::squared ? loss_of(loss, rows(e - entries.begin, k), own)
                                                    : loss_of(loss, slicing.values[e], own + offset(e)));
      }
    }
    return total;
  }
};

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/top_singular_triplets.hpp>
#include <latent/linalg/products.hpp>
#include <latent/probability/fit_probability_matrix.hpp>
#include <utility>

namespace latent::detail {

/// Counts as shares of their total, with each row and column divided by the root of its own. That evens out their
/// noise; adding half of the mean total keeps the rarest from being blown up.
class ScaledPairs {
 public:
  ScaledPairs(const Workers& workers, const SparseMatrix<double>& counts, bool symmetric)
      : workers_(workers), symmetric_(symmetric), shares_(counts), noise_(counts) {
    const double pairs = counts.coeffs().sum();
    shares_.coeffs() /= pairs;
    // A count's variance is its mean, so these have the counts' own sampling noise, and no signal.
    // Where each pair was counted in both orders, so was its noise.
    const bool is_mirrored =
        counts.rows() == counts.cols() && (counts - SparseMatrix<double>(counts.transpose())).squaredNorm() == 0;
    for (Index i = 0; i < noise_.rows(); ++i) {
      for (SparseMatrix<double>::InnerIterator entry(noise_, i); entry; ++entry) {
        const Index j = entry.col();
        const Index cell = is_mirrored && j < i ? j * counts.cols() + i : i * counts.cols() + j;
        entry.valueRef() = Random(workers.run().seed, -1 - cell).sign() * std::sqrt(entry.value()) / pairs;
      }
    }
    rows_ = product(workers, sparse_view(shares_), Matrix<double>(Matrix<double>::Ones(counts.cols(), 1)));
    cols_ = transposed_product(workers, sparse_view(shares_), Matrix<double>(Matrix<double>::Ones(counts.rows(), 1)));
    if (symmetric) cols_ = rows_ = (rows_ + cols_) / 2;
    for (Vector<double>* totals : {&rows_, &cols_}) *totals = (totals->array() + totals->mean() / 2).rsqrt();
  }

  [[nodiscard]] ProbabilityMatrix<double> fit(Index rank) const {
    const SingularTriplets noise = triplets(workers_.quiet(), noise_, symmetric_ ? 1 : 0, 1, 0.02);
    const SingularTriplets top = triplets(workers_, shares_, symmetric_ ? 1 : 0, rank, 1e-3);
    // One draw of the noise says less about its edge, the smaller the matrix.
    const double floor =
        noise.values[0] * (1.05 + 2 / std::sqrt(static_cast<double>(std::min(rows_.size(), cols_.size()))));
    const Vector<double> roots = top.values.cwiseSqrt();
    ProbabilityMatrix<double> model{rows_.cwiseInverse().asDiagonal() * top.left * roots.asDiagonal(),
                                    cols_.cwiseInverse().asDiagonal() * top.right * roots.asDiagonal(),
                                    {top.report, symmetric_, top.values, floor}};
    model.left /= model.left.colwise().sum().dot(model.right.colwise().sum());
    model.report.passes = (symmetric_ ? 4 : 2) * (top.report.passes + noise.report.passes + 1);
    model.report.residual = floor / std::max(top.values[rank - 1], 1e-16);
    return model;
  }

  /// The norm of (A - A') / 2.
  [[nodiscard]] double asymmetry() const { return triplets(workers_.quiet(), shares_, -1, 1, 0.02).values[0]; }

 private:
  /// Of the scaled A, or with `mirror` 1 or -1 of the scaled (A + mirror A') / 2.
  [[nodiscard]] SingularTriplets triplets(const Workers& workers, const SparseMatrix<double>& a, double mirror, Index k,
                                          double tolerance) const {
    const auto times = [&](const Matrix<double>& block, bool transposed) -> Matrix<double> {
      const Matrix<double> scaled = (transposed ? rows_ : cols_).asDiagonal() * block;
      const auto side = [&](bool flip) {
        return flip ? transposed_product(workers, sparse_view(a), scaled) : product(workers, sparse_view(a), scaled);
      };
      Matrix<double> image = side(transposed);
      if (mirror != 0) image = (image + mirror * side(!transposed)) / 2;
      return (transposed ? cols_ : rows_).asDiagonal() * image;
    };
    return top_singular_triplets(workers, {a.rows(), a.cols(), times}, k, {.tolerance = tolerance, .max_passes = 60});
  }

  const Workers& workers_;
  bool symmetric_;
  SparseMatrix<double> shares_;
  SparseMatrix<double> noise_;
  Vector<double> rows_;
  Vector<double> cols_;
};

/// The singular values less what noise adds to them (Benaych-Georges, Nadakuditi 2012); 0 for those that it may
/// explain.
inline Eigen::ArrayXd strengths(const ProbabilityReport& report) {
  const Eigen::ArrayXd values = report.singular_values;
  const double floor = report.noise_floor;
  return (values > floor).select((values + (values.square() - floor * floor).max(0).sqrt()) / 2, 0);
}

inline ProbabilityMatrix<double> fit_probability_matrix(const Workers& workers, const SparseMatrix<double>& counts,
                                                        Index rank, Symmetry symmetry) {
  const bool is_square = counts.rows() == counts.cols();
  check_between("rank", rank, 1, std::min(counts.rows(), counts.cols()), "the matrix's shorter side");
  require(is_square || symmetry != Symmetry::symmetric, "counts is ", counts.rows(), " x ", counts.cols(),
          ", but must be square to be symmetric");
  const double pairs = counts.coeffs().sum();
  require(1 <= pairs && pairs <= 1e15, "counts sums to ", pairs, ", but must hold between 1 and 1e15 pairs");

  ProbabilityMatrix<double> model = ScaledPairs(workers, counts, symmetry == Symmetry::symmetric).fit(rank);
  if (symmetry == Symmetry::detect && is_square && model.report.status != Status::cancelled) {
    // Averaging must take nothing but noise away, and weaken no component.
    const ScaledPairs averaged(workers, counts, true);
    ProbabilityMatrix<double> even = averaged.fit(rank);
    even.report.passes = model.report.passes += even.report.passes;
    if (!workers.cancelled() && (strengths(even.report) >= 0.8 * strengths(model.report)).all() &&
        averaged.asymmetry() <= even.report.noise_floor) {
      model = std::move(even);
    }
  }
  workers.record_cancel(model.report);
  if (const Index clear = (strengths(model.report) > 0).count(); clear < rank) {
    model.report.flag(FindingCode::too_many_components, "only ", clear, " of the ", rank,
                      " components stand above the sampling noise; lower the rank, or count more pairs");
  }
  return model;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
ProbabilityMatrix<S> fit_probability_matrix(const SparseView<S>& counts, Index rank,
                                            const ProbabilityOptions& options) {
  const Workers workers(options.run);
  check_not_empty("counts", counts);
  check_entries(workers, "counts", counts, Sign::nonnegative);
  const auto model = detail::fit_probability_matrix(workers, sparse_copy<double>(counts), rank, options.symmetry);
  return {model.left.template cast<S>(), model.right.template cast<S>(), model.report};
}
LATENT_INSTANTIATE(fit_probability_matrix);

}  // namespace latent::detail::erased

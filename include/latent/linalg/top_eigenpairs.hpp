#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/orthonormalize.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/reductions.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <limits>
#include <utility>

namespace latent {

struct EigenOptions {
  /// A pair has converged when |A v - lambda v| <= tolerance |lambda|, or when rounding allows no better.
  double tolerance = 1e-8;
  Index max_passes = 300;
  Run run = {};
};

namespace detail {

/// An orthonormal basis Q of a growing subspace, with A Q and Q' A Q.
template <Real S>
class SearchSpace {
 public:
  SearchSpace(const Workers& workers, Index size, Index capacity)
      : workers_(workers), basis_(size, capacity), image_(size, capacity) {}

  [[nodiscard]] Index dimension() const { return projected_.rows(); }
  [[nodiscard]] DenseView<S> basis() const { return dense_view(basis_.leftCols(dimension())); }
  /// Only the lower triangle is kept.
  [[nodiscard]] const Matrix<double>& projected() const { return projected_; }

  void append(const Matrix<S>& directions, const Matrix<S>& their_image) {
    const Index old = dimension();
    const Index added = directions.cols();
    workers_.for_blocks(basis_.rows(), product_block, [&](Range rows) {
      rows_in(basis_, rows).middleCols(old, added) = rows_in(directions, rows);
      rows_in(image_, rows).middleCols(old, added) = rows_in(their_image, rows);
    });
    const Matrix<double> known = std::exchange(projected_, Matrix<double>::Zero(old + added, old + added));
    projected_.topLeftCorner(old, old) = known;
    projected_.bottomRows(added) =
        transposed_product(workers_, basis(), their_image).transpose().template cast<double>();
  }

  /// Keeps only the span of the first `count` Ritz vectors.
  void shrink(const Eigenpairs<double>& ritz, Index count) {
    const Matrix<S> kept = ritz.vectors.leftCols(count).cast<S>();
    workers_.for_blocks(basis_.rows(), product_block, [&](Range rows) {
      for (Matrix<S>* columns : {&basis_, &image_}) {
        rows_in(*columns, rows).leftCols(count) = multiply(rows_in(*columns, rows).leftCols(dimension()), kept);
      }
    });
    projected_ = ritz.values.head(count).asDiagonal();
  }

  /// (A v - lambda v) / scale for the first `count` Ritz pairs.
  [[nodiscard]] Matrix<S> residuals(const Eigenpairs<double>& ritz, Index count, double scale) const {
    const Matrix<S> of_image = (ritz.vectors.leftCols(count) / scale).cast<S>();
    const Matrix<S> of_basis = of_image * ritz.values.head(count).cast<S>().asDiagonal();
    Matrix<S> result(basis_.rows(), count);
    workers_.for_blocks(basis_.rows(), product_block, [&](Range rows) {
      rows_in(result, rows).setZero();
      add_product(rows_in(result, rows), 1, rows_in(image_, rows).leftCols(dimension()), of_image);
      add_product(rows_in(result, rows), -1, rows_in(basis_, rows).leftCols(dimension()), of_basis);
    });
    return result;
  }

 private:
  const Workers& workers_;
  Matrix<S> basis_;
  Matrix<S> image_;
  Matrix<double> projected_;
};

template <Real S>
Matrix<S> random_directions(const Workers& workers, Index size, Index count) {
  Matrix<S> directions(size, count);
  workers.for_blocks(size, product_block, [&](Range rows) {
    Random random(workers.run().seed, rows.begin);
    std::generate_n(directions.row(rows.begin).data(), rows.size() * count,
                    [&] { return static_cast<S>(random.uniform() - 0.5); });
  });
  return orthonormalize(workers, std::move(directions));
}

template <Real S>
Eigenpairs<S> top_eigenpairs(const Workers& workers, const SymmetricOperator<S>& a, Index k,
                             const EigenOptions& options) {
  check_between("k", k, 1, a.size, "the operator's size");
  check_at_least("tolerance", options.tolerance, 0.0);
  check_at_least("max_passes", options.max_passes, Index{1});
  constexpr double rounding = 100 * std::numeric_limits<S>::epsilon();

  // An operator no larger than the search space is solved whole, in one pass.
  const Index block = std::min(a.size, 8 * divide_up(k + 4, 8));
  const Index capacity = std::min(a.size, 3 * block);
  Matrix<S> directions = capacity == a.size ? Matrix<S>(Matrix<S>::Identity(a.size, a.size))
                                            : random_directions<S>(workers, a.size, block);
  SearchSpace<S> space(workers, a.size, capacity);
  Eigenpairs<double> ritz;
  EigenReport report;
  double norm = 0;  // the best lower bound on |A|
  while (true) {
    const Matrix<S> image = a.apply(directions);
    require(image.rows() == a.size && image.cols() == directions.cols(), "the operator returned a ", image.rows(),
            " x ", image.cols(), " block, but must keep its argument's shape");
    space.append(directions, image);
    require(space.projected().allFinite(), "the operator returned NaN or infinity, but must stay finite");
    report.iterations = ++report.passes;

    ritz = symmetric_eigen(space.projected());
    norm = std::max(norm, ritz.values.cwiseAbs().maxCoeff());
    const double scale = norm > 0 ? norm : 1;
    Matrix<S> residuals = space.residuals(ritz, block, scale);
    const Eigen::ArrayXd errors = column_sums(workers, residuals.leftCols(k).cwiseAbs2()).cwiseSqrt();
    report.residual = errors.maxCoeff();

    // Random vectors can pass a loose test before the top of the spectrum has shown itself.
    const double tolerance = report.passes < 3 ? 0 : options.tolerance;
    if (workers.team().agreed((errors <= tolerance * ritz.values.head(k).array().abs() / scale + rounding).all()))
      break;
    if (space.dimension() == a.size) break;
    if (!workers.proceed({"eigenvectors", report.passes, options.max_passes}, report)) break;
    if (report.passes < options.max_passes) directions = orthonormalize(workers, std::move(residuals), space.basis());
    if (report.passes == options.max_passes || directions.cols() == 0) {
      report.flag(Status::iteration_limit,
                  concat("the eigenvectors' residual is still ", report.residual, " at pass ", report.passes));
      break;
    }
    if (space.dimension() + directions.cols() > capacity) space.shrink(ritz, capacity - block);
  }
  if (k < ritz.values.size()) report.next_value = ritz.values[k];
  return {ritz.values.head(k), product(workers, space.basis(), Matrix<S>(ritz.vectors.leftCols(k).cast<S>())), report};
}

}  // namespace detail

/// The k algebraically largest eigenvalues of a symmetric operator, and their eigenvectors (size x k).
///
/// A block Krylov method with thick restarts (Stathopoulos, Saad, Wu 1998): each pass applies the operator once, to the
/// residuals of the best vectors so far. The block is wider than k, so repeated eigenvalues are all found, and
/// dependent directions are dropped, so the operator may be singular or indefinite. `converged` means that every pair's
/// residual was computed and met the tolerance; `report.residual` is the largest, relative to |A|.
/// Each pass costs O(size k^2) beside the operator, in O(size k) memory.
template <Real S>
Eigenpairs<S> top_eigenpairs(const SymmetricOperator<S>& a, Index k, const EigenOptions& options = {}) {
  return detail::top_eigenpairs(Workers(options.run), a, k, options);
}

}  // namespace latent

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/products.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/orthonormalize.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <limits>
#include <utility>

namespace latent {

namespace detail {

/// An orthonormal basis Q of a growing subspace, with A Q and Q' A Q.
template <Real S>
class SearchSpace {
 public:
  SearchSpace(const Workers& workers, Index size, Index capacity)
      : workers_(workers), basis_(size, capacity), image_(size, capacity) {}

  [[nodiscard]] Index dimension() const { return projected_.rows(); }
  [[nodiscard]] DenseView<S> basis() const { return left_columns(basis_, dimension()); }
  /// Only the lower triangle is kept.
  [[nodiscard]] const Matrix<double>& projected() const { return projected_; }

  void append(const Matrix<S>& directions, const Matrix<S>& their_image) {
    const Index old = dimension();
    const Index added = directions.cols();
    workers_.for_blocks(basis_.rows(), product_block, [&](Range rows) {
      copy_rows(rows_view(directions, rows), &basis_(rows.begin, old));
      copy_rows(rows_view(their_image, rows), &image_(rows.begin, old));
    });
    const Matrix<double> overlaps =
        summed_products(workers_, left_columns(basis_, old + added), dense_view(their_image), Part::all);
    projected_ = tabulate(old + added, old + added, [&](Index i, Index j) {
      return i >= old ? overlaps(j, i - old) : j < old ? projected_(i, j) : 0;
    });
  }

  /// Keeps only the span of the first `count` Ritz vectors.
  void shrink(const Eigenpairs<double>& ritz, Index count) {
    const Matrix<S> kept = leading_vectors(ritz, count, [](Index) { return 1; });
    workers_.for_blocks(basis_.rows(), product_block, [&](Range rows) {
      for (Matrix<S>* columns : {&basis_, &image_}) {
        copy_rows(dense_view(multiply(rows_view(left_columns(*columns, dimension()), rows), kept)),
                  &(*columns)(rows.begin, 0));
      }
    });
    projected_ = diagonal_matrix(ritz.values.head(count));
  }

  [[nodiscard]] Matrix<S> ritz_vectors(const Eigenpairs<double>& ritz, Index count) const {
    return product(workers_, basis(), leading_vectors(ritz, count, [](Index) { return 1; }));
  }

  /// (A v - lambda v) / scale for the first `count` Ritz pairs.
  [[nodiscard]] Matrix<S> residuals(const Eigenpairs<double>& ritz, Index count, double scale) const {
    const Matrix<S> of_image = leading_vectors(ritz, count, [&](Index) { return 1 / scale; });
    const Matrix<S> of_basis = leading_vectors(ritz, count, [&](Index j) { return ritz.values[j] / scale; });
    Matrix<S> result(basis_.rows(), count);
    workers_.for_blocks(basis_.rows(), product_block, [&](Range rows) {
      set_product(rows_in(result, rows), rows_view(left_columns(image_, dimension()), rows), of_image);
      add_product(rows_in(result, rows), -1, rows_view(basis(), rows), of_basis);
    });
    return result;
  }

 private:
  /// Into the basis or its image, from this place on.
  void copy_rows(const DenseView<S>& rows, S* place) {
    for (Index i = 0; i < rows.rows(); ++i) std::copy_n(row_of(rows, i), rows.cols(), place + i * basis_.cols());
  }

  template <class Weight>
  static Matrix<S> leading_vectors(const Eigenpairs<double>& ritz, Index count, const Weight& weight) {
    return tabulate(ritz.vectors.rows(), count,
                    [&](Index i, Index j) { return static_cast<S>(ritz.vectors(i, j) * weight(j)); });
  }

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
    std::generate_n(row_of(directions, rows.begin), rows.size() * count,
                    [&] { return static_cast<S>(random.uniform() - 0.5); });
  });
  return directions;
}

/// The length of each column.
template <Real S>
Vector<double> column_lengths(const Workers& workers, const Matrix<S>& x) {
  return workers
      .sum_blocks(x.rows(), product_block,
                  [&](Range rows) {
                    Vector<S> squares = Vector<S>::Zero(x.cols());
                    for (Index i = rows.begin; i < rows.end; ++i)
                      add_products(row_of(x, i), row_of(x, i), squares.data(), x.cols());
                    return tabulate(x.cols(), [&](Index j) -> double { return squares[j]; });
                  })
      .cwiseSqrt();
}

/// An orthonormal block to start from, after some steps of the power method. Such a step costs a pass, but little else.
/// It favours large eigenvalues of either sign, so it suits an operator whose negative ones are small. It is not taken
/// if it would lose a direction to rounding.
template <Real S>
Matrix<S> starting_block(const Workers& workers, const SymmetricOperator<S>& a, Index width, Index power_steps,
                         Index max_passes, Report& report) {
  Matrix<S> block = random_directions<S>(workers, a.size, width);
  while (report.passes < power_steps) {
    Matrix<S> next = orthonormalize(workers, a.apply(block));
    ++report.passes;
    if (next.cols() < width) break;
    if (!workers.proceed({"eigenvectors", report.passes, max_passes}, report) || report.passes == power_steps)
      return next;
    block = std::move(next);
  }
  return orthonormalize(workers, std::move(block));
}

template <Real S>
Eigenpairs<S> top_eigenpairs(const Workers& workers, const SymmetricOperator<S>& a, Index k,
                             const EigenOptions& options, Index power_steps) {
  check_between("k", k, 1, a.size, "the operator's size");
  check_at_least("tolerance", options.tolerance, 0.0);
  check_at_least("max_passes", options.max_passes, Index{1});
  constexpr double rounding = 100 * std::numeric_limits<S>::epsilon();

  const Index grain = k + 4 <= 8 ? 8 : 64 / sizeof(S);  // whole cache lines
  const Index block = std::min(a.size, grain * divide_up(k + 4, grain));
  const Index capacity = std::min(a.size, 3 * block);
  EigenReport report;
  // An operator no larger than the search space is solved whole, in one pass.
  Matrix<S> directions = capacity == a.size
                             ? identity<S>(a.size)
                             : starting_block(workers, a, block, power_steps, options.max_passes, report);
  // Random vectors can pass a loose test before the top of the spectrum has shown itself.
  const Index least_iterations = report.passes >= 2 ? 2 : 3;
  SearchSpace<S> space(workers, a.size, capacity);
  Eigenpairs<double> ritz;
  double norm = 0;  // the best lower bound on |A|
  while (true) {
    const Matrix<S> image = a.apply(directions);
    require(image.rows() == a.size && image.cols() == directions.cols(), "the operator returned a ", image.rows(),
            " x ", image.cols(), " block, but must keep its argument's shape");
    space.append(directions, image);
    require(all_finite(space.projected()), "the operator returned NaN or infinity, but must stay finite");
    ++report.iterations;
    ++report.passes;

    ritz = eigenpairs(space.projected());
    norm = std::max(norm, largest_size(ritz.values));
    const double scale = norm > 0 ? norm : 1;
    Matrix<S> residuals = space.residuals(ritz, block, scale);
    const Vector<double> errors = column_lengths(workers, residuals);
    report.residual = *std::max_element(errors.data(), errors.data() + k);

    const double tolerance = report.iterations < least_iterations ? 0 : options.tolerance;
    const auto has_converged = [&](Index j) {
      return errors[j] <= tolerance * std::abs(ritz.values[j]) / scale + rounding;
    };
    if (workers.team().agreed(count_where(k, has_converged) == k)) break;
    if (space.dimension() == a.size) break;
    if (!workers.proceed({"eigenvectors", report.passes, options.max_passes}, report)) break;
    if (report.passes < options.max_passes) directions = orthonormalize(workers, std::move(residuals), space.basis());
    if (report.passes >= options.max_passes || directions.cols() == 0) {
      report.stop(Status::iteration_limit, "the eigenvectors' residual is still ", report.residual, " at pass ",
                  report.passes);
      break;
    }
    if (space.dimension() + directions.cols() > capacity) space.shrink(ritz, capacity - block);
  }
  if (k < ritz.values.size()) report.next_value = ritz.values[k];
  return {ritz.values.head(k), space.ritz_vectors(ritz, k), report};
}
LATENT_INSTANTIATE(top_eigenpairs);

}  // namespace detail

template <Real S>
Eigenpairs<S> top_eigenpairs(const SymmetricOperator<S>& a, Index k, const EigenOptions& options) {
  return detail::top_eigenpairs(Workers(options.run), a, k, options);
}
LATENT_INSTANTIATE(top_eigenpairs);

}  // namespace latent

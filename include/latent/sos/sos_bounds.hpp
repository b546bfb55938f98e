#pragma once

#include <algorithm>
#include <array>
#include <latent/core/row_passes.hpp>
#include <latent/core/tensor.hpp>
#include <latent/sos/solve_quartic.hpp>

namespace latent {
namespace detail {

template <DenseTensorInput T>
SosBound bound_quartic(const T& tensor, double sign, const SosOptions& options) {
  const Workers workers(options.run);
  const auto t = tensor_view(tensor);
  require(t.order() == 4 && std::count(t.shape().begin(), t.shape().end(), t.shape()[0]) == 4, "T is ",
          shape_text(t.shape()), ", but must have four modes of one size");
  const Index d = t.shape()[0];
  const QuarticBasis basis(d);
  // The form T(x, x, x, x) sees only T's symmetric part, so its layout does not matter, and the solver completes the
  // symmetry.
  const Matrix<double> a = basis.flatten([&](const std::array<Index, 4>& e) {
    const auto at = [&](int i, int j, int k, int l) {
      return static_cast<double>(t.data()[((e[i] * d + e[j]) * d + e[k]) * d + e[l]]);
    };
    return sign * (at(0, 1, 2, 3) + at(1, 0, 2, 3) + at(0, 1, 3, 2) + at(1, 0, 3, 2)) / 4;
  });
  require(a.allFinite(), "T holds NaN or infinity, but must be finite");
  return solve_quartic(workers, basis, a, options);
}

/// The matrix of the form mean <row, x>^4.
inline Matrix<double> fourth_moment_form(const QuarticBasis& basis, const RowPasses& rows) {
  return rows.mean(basis.size(), basis.size(), [&](const RowBlock& block, Matrix<double>& sum) {
    const Matrix<double> lifted = basis.lift(block.x.transpose());
    add_product(sum, 1, lifted.transpose(), lifted);
  });
}

}  // namespace detail

/// An upper bound on T(x, x, x, x) over unit vectors, for T of d x d x d x d, by the sum-of-squares relaxation of
/// degree 4.
///
/// The bound is an eigenvalue, with an allowance for rounding, so it holds even if the solver stops early. An iteration
/// costs O(d^6), and d is at most 24.
template <DenseTensorInput T>
SosBound sos_maximum(const T& t, const SosOptions& options = {}) {
  return detail::bound_quartic(t, 1, options);
}

/// The same for |T(x, x, x, x)|, which for a symmetric T is its injective norm. It bounds both T and -T; the
/// pseudo-expectation is that of the larger.
template <DenseTensorInput T>
SosBound sos_injective_norm(const T& t, const SosOptions& options = {}) {
  const SosBound above = detail::bound_quartic(t, 1, options);
  const SosBound below = detail::bound_quartic(t, -1, options);
  SosBound both = above.value >= below.value ? above : below;
  both.bound = std::max(above.bound, below.bound);
  both.flattening = std::max(above.flattening, below.flattening);
  both.report.iterations = above.report.iterations + below.report.iterations;
  for (const Report& side : {above.report, below.report}) both.report.absorb(side);
  return both;
}

/// The same for the mean of <row - mean, v>^4 over the rows of X (n x d), in any unit direction v.
template <LocalDenseData Data>
SosBound sos_fourth_moment(const Data& x, const SosOptions& options = {}) {
  const Workers workers(options.run);
  const detail::QuarticBasis basis(x.cols());
  detail::RowPasses rows(workers, x);
  rows.centre();
  SosBound result = detail::solve_quartic(workers, basis, detail::fourth_moment_form(basis, rows), options);
  result.report.passes = rows.passes();
  return result;
}

}  // namespace latent

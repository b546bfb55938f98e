#pragma once

#include <algorithm>
#include <array>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/sos/detail/quartic_basis.hpp>
#include <latent/sos/detail/sos_bounds.hpp>
#include <latent/sos/solve_quartic.hpp>
#include <latent/sos/sos_bounds.hpp>

namespace latent::detail {

template <Real S>
SosBound bound_quartic(const TensorView<S>& t, double sign, const SosOptions& options) {
  const Workers workers(options.run);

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
LATENT_INSTANTIATE(bound_quartic);

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
SosBound sos_maximum(const TensorView<S>& t, const SosOptions& options) {
  return bound_quartic(t, 1, options);
}
LATENT_INSTANTIATE(sos_maximum);

template <Real S>
SosBound sos_injective_norm(const TensorView<S>& t, const SosOptions& options) {
  const SosBound above = bound_quartic(t, 1, options);
  const SosBound below = bound_quartic(t, -1, options);
  SosBound both = above.value >= below.value ? above : below;
  both.bound = std::max(above.bound, below.bound);
  both.flattening = std::max(above.flattening, below.flattening);
  both.report.iterations = above.report.iterations + below.report.iterations;
  for (const Report& side : {above.report, below.report}) both.report.absorb(side);
  return both;
}
LATENT_INSTANTIATE(sos_injective_norm);

LATENT_LINKED SosBound sos_fourth_moment(const DenseSource& x, const SosOptions& options) {
  const Workers workers(options.run);
  const QuarticBasis basis(x.cols());
  DenseReader rows(workers, x);
  rows.centre();
  SosBound result = solve_quartic(workers, basis, fourth_moment_form(basis, rows), options);
  result.report.passes = rows.passes();
  return result;
}

}  // namespace latent::detail::erased

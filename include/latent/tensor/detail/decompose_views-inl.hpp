#pragma once

#include <array>
#include <cmath>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/tensor/detail/decompose_views.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/target.hpp>
#include <latent/tensor/fit_cp.hpp>
#include <utility>

namespace latent::detail {

LATENT_LINKED ViewFit decompose_views(const CpTarget& moment, const std::array<Vector<double>, 3>& units, Index k,
                                      bool nonnegative) {
  Cp model = fit_cp(moment, k, {.nonnegative = nonnegative, .max_iterations = 200, .tolerance = 1e-6});
  for (Index v = 0; v < 3; ++v) {
    const Vector<double> scales = multiply(units[v].transpose(), model.factors[v]).transpose();
    model.factors[v] = scaled_columns(
        model.factors[v], entrywise(scales, [](double scale) { return std::abs(scale) > 1e-9 ? 1 / scale : 0; }));
    multiply_entries(model.weights, scales);
  }
  ViewFit fit{model.weights.cwiseMax(1e-6 / static_cast<double>(k)), std::move(model.factors)};
  fit.weights /= fit.weights.sum();
  fit.report.residual = model.report.residual;
  if (model.report.status == Status::assumption_violated || model.weights.minCoeff() <= 0) {
    fit.report.flag(FindingCode::too_many_components, "the views' third moment does not show ", k,
                    " clear components; use fewer, or more data");
  }
  if (model.report.stopped == Status::iteration_limit)
    fit.report.stop(Status::iteration_limit,
                    "the fit to the views' third moment did not settle; use fewer components, or more data");
  moment.workers.record_cancel(fit.report);
  return fit;
}

}  // namespace latent::detail

#pragma once

#include <cmath>
#include <latent/completion/model.hpp>

namespace latent::detail {

/// A model while it is fitted: in double, and in the observations' unit.
using LowRank = CompletedMatrix<double>;

/// The model of data that is `unit` times as large.
template <Real To, Real From>
CompletedMatrix<To> rescaled(const CompletedMatrix<From>& model, double unit) {
  const auto times = [](const auto& a, double factor) {
    return (factor * a.template cast<double>()).template cast<To>().eval();
  };
  CompletionReport report = model.report;
  report.residual *= unit;
  report.validation_error *= unit;
  return {times(model.row_factors, std::sqrt(unit)),
          times(model.column_factors, std::sqrt(unit)),
          times(model.row_biases, unit),
          times(model.column_biases, unit),
          unit * model.mean,
          unit * model.ridge,
          model.bias_ridge,
          report,
          model.column_scales};
}

}  // namespace latent::detail

#pragma once

#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/whiten.hpp>
#include <latent/tensor/detail/decompose_moments.hpp>
#include <latent/tensor/model.hpp>
#include <latent/tensor/tensor_power.hpp>
#include <latent/tensor/unwhiten.hpp>

namespace latent::detail {

LATENT_LINKED MomentFit decompose_whitened(const Workers& workers, const Whitening<double>& whitening,
                                           const Tensor<double>& third) {
  const Index k = whitening.map.cols();
  // Sampling noise is far above this tolerance.
  const SymmetricCpModel<double> model =
      latent::tensor_power(third, k, {.max_iterations = 50, .tolerance = 1e-6, .run = workers.run()});
  MomentFit fit{unwhiten(model, whitening), whitening.report};
  workers.record_cancel(fit.report);
  if (model.report.status == Status::assumption_violated) {
    fit.report.flag(FindingCode::too_many_components, "the third moment does not show ", k,
                    " clear components; use fewer, or more data");
  }
  fit.report.residual = model.report.residual;
  return fit;
}

LATENT_LINKED MomentFit decompose_moments(const Workers& workers, const Matrix<double>& second,
                                          const Tensor<double>& third) {
  const Whitening<double> whitening = whitening_from(eigenpairs(second), 1e-12);
  return decompose_whitened(workers, whitening, whiten(third, whitening, workers.run()));
}

}  // namespace latent::detail

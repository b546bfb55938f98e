#pragma once

#include <latent/moments/detail/mixture_verdict.hpp>
#include <latent/moments/polish_gaussian_mixture.hpp>

namespace latent::detail::erased {

template <Real S>
GaussianMixture<S> polish_gaussian_mixture(const DenseSource& x, const GaussianMixture<S>& start,
                                           MixtureOptions options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) {
    DenseReader rows(workers, x, options.weights);
    Mixture mixture = checked_mixture(start);
    check_columns("X", rows.cols(), "the means", mixture.means.cols());
    options.covariance = type_of(mixture.covariances[0]);
    const MixtureFit fit(rows, mixture.weights.size(), options);
    mixture.means.rowwise() -= rows.origin();
    for (Matrix<double>& c : mixture.covariances)
      c += as_type(options.covariance, fit.regularizer.floor + fit.regularizer.blur, rows.cols());
    return cast_mixture<S>(polished_and_judged(fit, mixture));
  });
}
LATENT_INSTANTIATE(polish_gaussian_mixture);

}  // namespace latent::detail::erased

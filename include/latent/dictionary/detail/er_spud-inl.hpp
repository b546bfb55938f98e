#pragma once

#include <latent/dictionary/candidates.hpp>
#include <latent/dictionary/detail/candidates.hpp>
#include <latent/dictionary/detail/er_spud.hpp>
#include <latent/dictionary/er_spud.hpp>

namespace latent::detail::erased {

template <Real S>
StartingAtoms<S> er_spud(const DenseSource& x, const StartOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) {
    check_er_spud_size(x.cols());
    return run_start<S>({workers, x}, x.cols(), sample_for_er_spud(x.cols()), options,
                        [&](const Matrix<double>& y, Report& report) {
                          return detail::er_spud(workers, y, y.cols(), options.pairs_per_atom, report);
                        });
  });
}
LATENT_INSTANTIATE(er_spud);

}  // namespace latent::detail::erased

#pragma once

#include <latent/dictionary/candidates.hpp>
#include <latent/dictionary/detail/candidates.hpp>
#include <latent/dictionary/detail/pairwise_start.hpp>
#include <latent/dictionary/pairwise_start.hpp>

namespace latent::detail::erased {

template <Real S>
StartingAtoms<S> pairwise_start(const DenseSource& x, Index atom_count, const StartOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) {
    return run_start<S>({workers, x}, atom_count, sample_for(atom_count), options,
                        [&](const Matrix<double>& y, Report& report) {
                          return detail::pairwise_start(workers, y, atom_count, options.pairs_per_atom, report);
                        });
  });
}
LATENT_INSTANTIATE(pairwise_start);

}  // namespace latent::detail::erased

#pragma once

#include <latent/dictionary/candidates.hpp>
#include <latent/dictionary/correlation_graph_start.hpp>
#include <latent/dictionary/detail/candidates.hpp>
#include <latent/dictionary/detail/correlation_graph_start.hpp>

namespace latent::detail::erased {

template <Real S>
StartingAtoms<S> correlation_graph_start(const DenseSource& x, Index atom_count, Index sparsity,
                                         const StartOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) {
    check_between("sparsity", sparsity, 1, x.cols(), "the dimension");
    return run_start<S>(
        {workers, x}, atom_count, sample_for(atom_count), options, [&](const Matrix<double>& y, Report& report) {
          return detail::correlation_graph_start(workers, y, atom_count, sparsity, options.pairs_per_atom, report);
        });
  });
}
LATENT_INSTANTIATE(correlation_graph_start);

}  // namespace latent::detail::erased

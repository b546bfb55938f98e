#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/completion/detail/observed_entries.hpp>
#include <latent/completion/model.hpp>
#include <vector>

namespace latent {

namespace detail::erased {

template <Real S>
CompletedMatrix<S> complete_rows(const CompletedMatrix<S>& model, ObservedEntries observed, const Run& run);

}  // namespace detail::erased

/// A model of new rows, from their observed entries, with the columns as they are. It is not for one-bit models.
template <Real S, MatrixInput M>
CompletedMatrix<S> complete_rows(const CompletedMatrix<S>& model, const M& observed, const Run& run = {}) {
  return detail::erased::complete_rows(model, detail::ObservedEntries(observed), run);
}

/// Up to `count` columns with the largest predictions in a row, the best first, leaving out the `known` ones.
template <Real S>
std::vector<Index> top_columns(const CompletedMatrix<S>& model, Index row, Index count,
                               const std::vector<Index>& known = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/completion/detail/use_model-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

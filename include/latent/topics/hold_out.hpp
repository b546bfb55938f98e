#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/fields.hpp>

namespace latent {

template <Real S>
struct CorpusSplit {
  SparseMatrix<S> training = {};
  SparseMatrix<S> held_out = {};
  LATENT_FIELDS(training, held_out);
};

namespace detail::erased {

template <Real S>
CorpusSplit<S> hold_out(const SparseView<S>& counts, Index period);

}  // namespace detail::erased

/// Copies every `period`-th document (rows period - 1, 2 period - 1, ...) to `held_out`, and the others to `training`.
template <MatrixInput Counts>
CorpusSplit<ScalarOf<Counts>> hold_out(const Counts& counts, Index period = 10) {
  return detail::with_sparse_view(counts, [&](const auto& rows) { return detail::erased::hold_out(rows, period); });
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/hold_out-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

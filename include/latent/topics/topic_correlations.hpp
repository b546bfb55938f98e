#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/run.hpp>
#include <latent/topics/infer_proportions.hpp>
#include <latent/topics/model.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
Matrix<S> topic_correlations(const TopicModel<S>& model, const SparseSource<S>& counts, const Run& run);

}  // namespace detail::erased

/// The correlations (k x k) between topics' proportions across the documents of a corpus (documents x V counts).
///
/// Proportions sum to 1, so unrelated topics correlate at about -1 / (k - 1). A topic whose proportion never varies
/// correlates with no other. Costs one `infer_proportions`, a chunk at a time.
template <Real S, SparseData Counts>
Matrix<S> topic_correlations(const TopicModel<S>& model, const Counts& counts, const Run& run = {}) {
  return detail::erased::topic_correlations(model, detail::SparseSource<S>(counts), run);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/topic_correlations-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

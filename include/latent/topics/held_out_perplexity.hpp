#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/run.hpp>
#include <latent/topics/model.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
double held_out_perplexity(const TopicModel<S>& model, const SparseSource<S>& training, const SparseSource<S>& held_out,
                           const Run& run);

}  // namespace detail::erased

/// The perplexity of `held_out` documents by document completion (Wallach, Murray, Salakhutdinov, Mimno 2009).
///
/// A document's tokens are listed by word; those at even places fit its proportions, and those at odd places are
/// scored. So that any program's topics are judged alike, only `model.topics` counts: words absent from `training` are
/// dropped, each topic is mixed with 1% of the training word distribution, and proportions get 100 sweeps of EM with a
/// pseudo-count of 0.1. Lower is better.
template <Real S, SparseData Training, SparseData HeldOut>
double held_out_perplexity(const TopicModel<S>& model, const Training& training, const HeldOut& held_out,
                           const Run& run = {}) {
  return detail::erased::held_out_perplexity(model, detail::SparseSource<S>(training),
                                             detail::SparseSource<S>(held_out), run);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/held_out_perplexity-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

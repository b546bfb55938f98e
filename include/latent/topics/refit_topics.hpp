#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/topics/model.hpp>
#include <latent/topics/polish_topics.hpp>
#include <string>
#include <utility>
#include <vector>

namespace latent {

namespace detail::erased {

template <Real S>
TopicModel<S> refit_topics(const TopicModel<S>& previous, const SparseSource<S>& counts,
                           std::vector<std::string> vocabulary, const TopicPolishOptions& options);

}  // namespace detail::erased

/// A warm start across a change of vocabulary: fits a new corpus (documents x `vocabulary.size()` counts) starting from
/// `previous`, so that topic j stays topic j.
///
/// Words are matched by name with `previous.vocabulary`. Those that are gone are dropped, and new ones start in all
/// topics alike. It then runs `polish_topics`, which is local: a wholly new theme joins the nearest old topic. The
/// status is `assumption_violated` if a topic had nine tenths of its probability on words that the corpus does not use.
template <Real S, SparseData Counts>
TopicModel<S> refit_topics(const TopicModel<S>& previous, const Counts& counts, std::vector<std::string> vocabulary,
                           const TopicPolishOptions& options = {}) {
  return detail::erased::refit_topics(previous, detail::SparseSource<S>(counts), std::move(vocabulary), options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/refit_topics-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

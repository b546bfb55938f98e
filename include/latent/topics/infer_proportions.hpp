#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/run.hpp>
#include <latent/topics/model.hpp>
#include <vector>

namespace latent {

struct InferenceOptions {
  Index max_iterations = 200;
  /// Stop when a sweep moves less than this share of the document's tokens to another topic.
  double tolerance = 1e-4;
  Run run = {};
  LATENT_FIELDS(max_iterations, tolerance, run);
};

namespace detail::erased {

template <Real S>
Matrix<S> infer_proportions(const TopicModel<S>& model, const SparseSource<S>& counts, const InferenceOptions& options);

}  // namespace detail::erased

/// The topic proportions (n x k, rows summing to 1) of documents (n x V counts), old or new.
///
/// They maximise the likelihood with the model's priors as pseudo-counts, which is a concave problem, solved by EM.
/// Words that the model never saw are ignored, and an empty document gets equal proportions. A sweep costs
/// O(k nonzeros); a short document reads only its own words' columns of the model, so a call has no O(V k) part.
template <Real S, SparseData Counts>
Matrix<S> infer_proportions(const TopicModel<S>& model, const Counts& counts, const InferenceOptions& options = {}) {
  return detail::erased::infer_proportions(model, detail::SparseSource<S>(counts), options);
}

/// The k topic proportions of one document, given as its tokens' word numbers in any order.
template <Real S>
Vector<S> infer_proportions(const TopicModel<S>& model, std::vector<Index> tokens,
                            const InferenceOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/infer_proportions-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

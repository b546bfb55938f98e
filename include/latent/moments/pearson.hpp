#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/run.hpp>
#include <latent/moments/pearson_root.hpp>
#include <vector>

namespace latent {

namespace detail::erased {

LATENT_LINKED std::vector<PearsonRoot> pearson_roots(const DenseSource& x, const Vector<double>& weights,
                                                     const Run& run);

}  // namespace detail::erased

/// Every mixture of two Gaussians that has the first five moments of a sample (Pearson 1894), or none.
///
/// x is a column, with optional weights such as the counts of bins. The roots come in order of their distance from the
/// sixth moment, which in a large sample singles out the true one (Kalai, Moitra, Valiant 2010). Five moments cannot
/// determine a mixture with equal means, so if the odd ones are within sampling error of zero, the root with equal
/// means that matches the even ones up to the sixth comes first.
template <DenseData Data>
std::vector<PearsonRoot> pearson_roots(const Data& x, const Vector<double>& weights = {}, const Run& run = {}) {
  return detail::erased::pearson_roots(detail::DenseSource(x), weights, run);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/moments/detail/pearson-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

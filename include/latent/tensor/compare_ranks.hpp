#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/tensor/detail/tensor_source.hpp>
#include <latent/tensor/fit_cp.hpp>
#include <latent/tensor/missing.hpp>
#include <latent/tensor/model.hpp>
#include <optional>
#include <vector>

namespace latent {

struct RankFit {
  Index rank = 0;
  CpReport report = {};
  std::optional<double> core_consistency = {};
  LATENT_FIELDS(rank, report, core_consistency);
};

struct RankComparison {
  /// Of ranks 1, 2, ...
  std::vector<RankFit> fits = {};
  /// 0 if no rank gave a sound fit.
  Index suggested = 0;
  LATENT_FIELDS(fits, suggested);
};

namespace detail::erased {

template <Real S>
std::optional<double> core_consistency(const TensorSource& tensor, const CpModel<S>& model, const Missing& missing,
                                       const Run& run);

LATENT_LINKED RankComparison compare_ranks(const TensorSource& tensor, Index max_rank, const CpOptions& options);

}  // namespace detail::erased

/// Bro and Kiers's (2003) core consistency: 100 if the best Tucker core for the model's factors is superdiagonal.
///
/// It falls, even below 0, when components are too many. There is none if k exceeds a mode's size, a weight is zero, or
/// k^(order - 1) exceeds 10,000. Missing entries are taken from the model. It costs k^(order - 2) MTTKRPs.
template <TensorInput T, Real S>
std::optional<double> core_consistency(const T& tensor, const CpModel<S>& model, const Missing& missing = {},
                                       const Run& run = {}) {
  return detail::erased::core_consistency(detail::tensor_source(tensor), model, missing, run);
}

/// Fits every rank up to `max_rank`, and suggests the last that gains more than noise would, or else the best on
/// held-out entries. Go a little past the rank that you expect.
template <TensorInput T>
RankComparison compare_ranks(const T& tensor, Index max_rank, const CpOptions& options = {}) {
  return detail::erased::compare_ranks(detail::tensor_source(tensor), max_rank, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/tensor/detail/compare_ranks-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

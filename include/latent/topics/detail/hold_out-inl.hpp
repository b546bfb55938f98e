#pragma once

#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/topics/hold_out.hpp>

namespace latent::detail::erased {

template <Real S>
CorpusSplit<S> hold_out(const SparseView<S>& counts, Index period) {
  check_at_least("period", period, Index{2});
  check_entries(Workers({.threads = 1}), "counts", counts, Sign::nonnegative);

  CorpusSplit<S> split;
  split.held_out.resize(counts.rows() / period, counts.cols());
  split.training.resize(counts.rows() - split.held_out.rows(), counts.cols());
  for (Index i = 0; i < counts.rows(); ++i) {
    const bool held = i % period == period - 1;
    auto& part = held ? split.held_out : split.training;
    const Index row = held ? i / period : i - i / period;
    const auto [words, values, size] = counts.row(i);
    part.startVec(row);
    for (Index e = 0; e < size; ++e) part.insertBack(row, words[e]) = values[e];
  }
  split.training.finalize();
  split.held_out.finalize();
  return split;
}
LATENT_INSTANTIATE(hold_out);

}  // namespace latent::detail::erased

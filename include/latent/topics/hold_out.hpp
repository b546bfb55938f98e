#pragma once

#include <latent/core/checks.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>

namespace latent {

template <Real S>
struct CorpusSplit {
  SparseMatrix<S> training = {};
  SparseMatrix<S> held_out = {};
};

/// Copies every `period`-th document (rows period - 1, 2 period - 1, ...) to `held_out`, and the others to `training`.
template <MatrixInput Counts>
CorpusSplit<ScalarOf<Counts>> hold_out(const Counts& counts, Index period = 10) {
  const auto source = sparse_rows_of(counts);
  detail::check_at_least("period", period, Index{2});
  detail::check_entries(Workers({.threads = 1}), "counts", source.view(), detail::Sign::nonnegative);

  CorpusSplit<ScalarOf<Counts>> split;
  split.held_out.resize(source.rows() / period, source.cols());
  split.training.resize(source.rows() - split.held_out.rows(), source.cols());
  for (Index i = 0; i < source.rows(); ++i) {
    const bool held = i % period == period - 1;
    auto& part = held ? split.held_out : split.training;
    const Index row = held ? i / period : i - i / period;
    const auto [words, values, size] = source.view().row(i);
    part.startVec(row);
    for (Index e = 0; e < size; ++e) part.insertBack(row, words[e]) = values[e];
  }
  split.training.finalize();
  split.held_out.finalize();
  return split;
}

}  // namespace latent

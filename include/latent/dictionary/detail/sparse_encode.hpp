#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/dictionary/detail/codebook.hpp>
#include <latent/dictionary/detail/greedy.hpp>
#include <latent/dictionary/detail/lasso_path.hpp>
#include <latent/dictionary/detail/selection.hpp>
#include <latent/dictionary/encode_options.hpp>
#include <latent/linalg/detail/aligned_matrix.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/spare_matrices.hpp>
#include <limits>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

namespace latent::detail {

struct CodingRule {
  Index sparsity = 0;
  EncodeOptions options = {};
  /// As the penalty, but a share of each signal's length.
  double least_share = 0;
};

/// The codes of some consecutive signals.
template <Real S>
struct CodeBlock {
  std::vector<int> ends = {};
  std::vector<int> atoms = {};
  std::vector<S> values = {};

  /// Adds a signal's code, by ascending atom.
  template <Real W>
  void add(const Selection<W>& chosen, const Overlaps<W>& overlaps, double length) {
    const Index first = std::ssize(atoms);
    atoms.resize(first + chosen.size);
    values.resize(first + chosen.size);
    for (Index k = 0; k < chosen.size; ++k) {
      Index place = first;
      for (Index i = 0; i < chosen.size; ++i) place += Index{chosen.support[i] < chosen.support[k]};
      atoms[place] = static_cast<int>(chosen.support[k]);
      values[place] = static_cast<S>(chosen.values[k] * length * overlaps.unit(chosen.support[k]));
    }
    ends.push_back(static_cast<int>(atoms.size()));
  }
};

/// A pursuit's wrong turn ends with a coefficient of zero, if the signal is found after all.
template <Real W>
void drop_zeros(Selection<W>& chosen) {
  const Index old_size = std::exchange(chosen.size, 0);
  for (Index k = 0; k < old_size; ++k) {
    chosen.support[chosen.size] = chosen.support[k];
    chosen.values[chosen.size] = chosen.values[k];
    chosen.size += Index{std::abs(chosen.values[k]) > 4 * CodingLimits<W>::rounding};
  }
}

/// Sets missing entries to zero, and returns 1 where there was a value and 0 where there was none.
template <Real W>
Matrix<W> take_gaps(Matrix<double>& signals) {
  Matrix<W> seen(signals.rows(), signals.cols());
  for (Index e = 0; e < signals.size(); ++e) {
    seen.data()[e] = std::isnan(signals.data()[e]) ? 0 : 1;
    if (seen.data()[e] == 0) signals.data()[e] = 0;
  }
  return seen;
}

template <Real S, Real W>
CodeBlock<S> encode_block(const Codebook<W>& book, const RowBlock& block, const CodingRule& rule) {
  const EncodeOptions& options = rule.options;
  const Index sparsity = std::min(rule.sparsity, book.units.size());
  Matrix<double> signals = scratch_matrix(block.x.cols(), block.x.rows());
  signals = block.x.transpose();
  const Matrix<W> seen = options.missing ? take_gaps<W>(signals) : Matrix<W>();
  check_block("X", signals, Sign::any, block.first);
  const Vector<double> lengths = normalize_rows(signals);
  AlignedMatrix<W> correlations(signals.rows(), book.columns.cols());
  set_product(correlations.matrix(), signals, book.columns);

  Overlaps<W> overlaps(book);
  Selection<W> chosen(sparsity, overlaps.width());
  LassoPath<W> lasso(overlaps, chosen, signals.cols());
  AlignedMatrix<W> room(2, overlaps.width());
  const double penalty = options.penalty / (book.equalized ? 1 : book.units[0]);
  const double least_share = std::max<double>(rule.least_share, 4 * CodingLimits<W>::rounding);
  CodeBlock<S> codes;
  codes.atoms.reserve(signals.rows() * std::min<Index>(sparsity, 16));
  codes.values.reserve(codes.atoms.capacity());
  for (Index i = 0; i < signals.rows(); ++i) {
    W* const row = &correlations(i, 0);
    const double share = options.missing ? seen.row(i).mean() : 1;
    share < 1 ? overlaps.see_only(&seen(i, 0), row) : overlaps.see_all();
    const double error = options.max_error * std::sqrt(share);
    chosen.size = 0;
    if (lengths[i] > error) {
      const CodingLimits<W> limits{sparsity, static_cast<W>(error / lengths[i] * error / lengths[i]),
                                   static_cast<W>(std::clamp(penalty / lengths[i], least_share, 2.0))};
      switch (options.coder) {
        case Coder::omp: pursue(row, overlaps, limits, chosen); break;
        case Coder::ols: pursue(row, overlaps, limits, chosen, room.data()); break;
        case Coder::lasso: lasso.follow(row, limits); break;
        case Coder::threshold: keep_largest(row, overlaps.width(), limits, chosen); break;
      }
    }
    drop_zeros(chosen);
    codes.add(chosen, overlaps, lengths[i]);
  }
  recycle(signals);
  return codes;
}

/// Codes in S, worked out in W.
template <Real S, Real W>
SparseMatrix<S> sparse_encode(const DenseReader& signals, const Matrix<double>& atoms, const CodingRule& rule) {
  const Codebook<W> book(atoms, rule.options.coder != Coder::lasso);
  std::map<Index, CodeBlock<S>> blocks;
  std::mutex blocks_mutex;
  signals.for_each([&](const RowBlock& block) {
    CodeBlock<S> codes = encode_block<S>(book, block, rule);
    const std::scoped_lock lock(blocks_mutex);
    blocks[block.first] = std::move(codes);
  });

  SparseMatrix<S> codes(signals.rows(), atoms.rows());
  std::vector<std::pair<Index, const CodeBlock<S>*>> order;
  Index stored = 0;
  for (const auto& [first, block] : blocks) {
    require(stored + std::ssize(block.atoms) <= std::numeric_limits<int>::max(),
            "the codes have over 2^31 nonzeros, but must have fewer; code the signals in parts");
    for (Index i = 0; i < std::ssize(block.ends); ++i) codes.outerIndexPtr()[first + i + 1] = stored + block.ends[i];
    order.emplace_back(stored, &block);
    stored += std::ssize(block.atoms);
  }
  codes.resizeNonZeros(stored);
  signals.workers().for_each(std::ssize(order), [&](Index b) {
    const auto [start, block] = order[b];
    std::copy(block->atoms.begin(), block->atoms.end(), codes.innerIndexPtr() + start);
    std::copy(block->values.begin(), block->values.end(), codes.valuePtr() + start);
  });
  return codes;
}

inline void check_atoms(std::string_view name, const Matrix<double>& atoms) {
  check_not_empty(name, atoms);
  check_between("the number of atoms", atoms.rows(), 1, Index{1} << 24, "the most that a float can count");
  check_block(name, atoms, Sign::any, 0);
  for (Index j = 0; j < atoms.rows(); ++j) {
    require(atoms.row(j).cwiseAbs().maxCoeff() > 0, "row ", j, " of ", name,
            " is zero, but an atom must have a direction");
  }
}

}  // namespace latent::detail

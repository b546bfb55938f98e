#pragma once

#include <cmath>
#include <latent/embeddings/detail/model.hpp>
#include <latent/embeddings/model.hpp>
#include <latent/linalg/detail/reductions.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <vector>

namespace latent::detail {

/// Pointwise mutual information where it is positive, which keeps it sparse. Flattened marginals hold down that of rare
/// words, which is mostly chance (Levy, Goldberg, Dagan 2015).
inline SparseMatrix<float> positive_pmi(const SparseMatrix<float>& counts, const Vector<double>& totals) {
  const Eigen::ArrayXd flat = totals.array().pow(0.87);
  const Eigen::ArrayXf inverses = (flat.sum() / std::sqrt(totals.sum()) / flat.max(1e-30)).cast<float>();
  SparseMatrix<float> pmi(counts.rows(), counts.cols());
  pmi.reserve(counts.nonZeros());
  for (Index w = 0; w < counts.rows(); ++w) {
    pmi.startVec(w);
    const auto [others, values, size] = sparse_view(counts).row(w);
    for (Index e = 0; e < size; ++e) {
      if (const float ratio = values[e] * (inverses[w] * inverses[others[e]]); ratio > 1)
        pmi.insertBack(w, others[e]) = std::log(ratio);
    }
  }
  pmi.finalize();
  return pmi;
}

/// Under the model |v|^2 is the logarithm of a word's count, plus a constant. This takes the line in that logarithm
/// under which these directions fit a sample of the pairs best.
inline Eigen::ArrayXd squared_lengths_for(const Matrix<float>& directions, const SparseMatrix<float>& counts,
                                          const Vector<double>& totals) {
  struct Pair {
    Index word;
    Index other;
    double weight;
    double log_count;
    double cosine;
  };
  const Eigen::ArrayXd logs = totals.array().max(1e-30).log();
  std::vector<Pair> pairs;
  const Index step = 1 + counts.nonZeros() / 200000;
  for (Index w = 0, e = 0; w < counts.rows(); ++w) {
    const auto [others, values, size] = sparse_view(counts).row(w);
    for (; e < size; e += step) {
      if (const float weight = pair_weight(w, others[e], values[e]); weight > 0)
        pairs.push_back({w, others[e], weight, std::log(values[e]), directions.row(w).dot(directions.row(others[e]))});
    }
    e -= size;
  }
  const double typical_log = logs.matrix().dot(totals) / totals.sum();
  Eigen::ArrayXd best = Eigen::ArrayXd::Ones(logs.size());
  double least_misfit = HUGE_VAL;
  for (int level = -10; level <= 12 && pairs.size() > 1; ++level) {
    for (const double slope : {0.25, 0.5, 0.75, 1.0}) {
      const double typical = std::pow(1.25, level);
      const Eigen::ArrayXd squares = (typical + slope * (logs - typical_log)).max(0.3 * typical);
      Eigen::Vector3d sums = Eigen::Vector3d::Zero();
      for (const auto& [w, other, weight, log_count, cosine] : pairs) {
        const double misfit =
            log_count - squares[w] - squares[other] - 2 * cosine * std::sqrt(squares[w] * squares[other]);
        sums += weight * Eigen::Vector3d(1, misfit, misfit * misfit);
      }
      if (const double misfit = sums[2] - sums[1] * sums[1] / sums[0]; misfit < least_misfit) {
        least_misfit = misfit;
        best = squares;
      }
    }
  }
  return (totals.array() > 0).select(best, 0);
}

/// Under the model PMI is 2 v . w, so its top eigenvectors give the directions.
inline WordVectors<float> pmi_start(const Workers& workers, const SparseMatrix<float>& counts,
                                    const Vector<double>& totals, Index dimension) {
  const SparseMatrix<float> pmi = positive_pmi(counts, totals);
  const Eigenpairs<float> top = top_eigenpairs(workers, matrix_operator<float>(workers, sparse_view(pmi)), dimension,
                                               {.tolerance = 0.2, .max_passes = 30});
  const Vector<float> roots = top.values.cwiseMax(0).cwiseSqrt().cast<float>();
  WordVectors<float> model{top.vectors * roots.asDiagonal(), 0, {top.report, top.values}};
  // Keeping only positive PMI gives all words a direction in common, which the model does not have.
  const Vector<double> lengths = normalize_rows(model.vectors);
  const RowVector<float> common =
      (column_sums(workers, model.vectors) / static_cast<double>((lengths.array() > 0).count() + 1)).cast<float>();
  for (Index w = 0; w < lengths.size(); ++w) {
    if (lengths[w] > 0) model.vectors.row(w) -= common;
  }
  normalize_rows(model.vectors);
  model.vectors.array().colwise() *= squared_lengths_for(model.vectors, counts, totals).sqrt().cast<float>();
  return model;
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <latent/dictionary/detail/candidates.hpp>
#include <latent/dictionary/detail/top_direction.hpp>
#include <latent/linalg/detail/gemm.hpp>

namespace latent::detail {

/// From unit signals.
inline Matrix<double> correlation_graph_start(const Workers& workers, const Matrix<double>& x, Index atom_count,
                                              Index sparsity, Index pairs_per_atom, Report& report) {
  // Of the signals that hold a given atom, only the better part stands out from chance correlations.
  const Index neighbours = std::max<Index>(3, x.rows() * sparsity / atom_count / 4);
  const auto axis_of_best = [&](const Vector<double>& edges, const RowVector<double>& guess) {
    return top_direction(pick_rows(x, top_indices(edges, neighbours)), guess, 6);
  };
  const auto try_pairs = [&](const SignalPairs& pairs) {
    const Matrix<double> with_u = multiply(pairs.u, x.transpose());
    const Matrix<double> with_v = multiply(pairs.v, x.transpose());
    Candidates found{pairs.u, Vector<double>(pairs.u.rows())};
    for (Index i = 0; i < pairs.u.rows(); ++i) {
      // The edge threshold is the one that leaves this pair the wanted number of common neighbours.
      const Vector<double> weaker_edges = with_u.row(i).cwiseAbs().cwiseMin(with_v.row(i).cwiseAbs());
      found.directions.row(i) = axis_of_best(weaker_edges, pairs.u.row(i) + pairs.v.row(i)).unit;
    }
    // Common neighbours lean towards the pair's other atoms. The axis's own neighbours do not.
    for (int round = 0; round < 3; ++round) {
      const Matrix<double> edges = multiply(found.directions, x.transpose());
      for (Index i = 0; i < edges.rows(); ++i) {
        const Direction axis = axis_of_best(edges.row(i).cwiseAbs(), found.directions.row(i));
        found.directions.row(i) = axis.unit;
        found.scores[i] = axis.energy;
      }
    }
    return found;
  };
  return distinct_directions(gather_candidates(workers, x, pairs_per_atom * atom_count, report, try_pairs), atom_count);
}

}  // namespace latent::detail

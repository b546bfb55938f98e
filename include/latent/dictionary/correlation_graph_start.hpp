#pragma once

#include <algorithm>
#include <latent/dictionary/candidates.hpp>
#include <latent/dictionary/top_direction.hpp>

namespace latent {
namespace detail {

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

}  // namespace detail

/// Up to `atom_count` rough atoms of X (n x d), by clustering (Agarwal, Anandkumar, Netrapalli 2017).
///
/// Signals are joined if they are strongly correlated. If the two ends of an edge share exactly one atom, most of their
/// common neighbours hold it too, and it is near those signals' top singular vector. The proof needs incoherent atoms
/// and a sparsity below about d^(1/4). As a variant, each edge gets a threshold of its own, the vector is refined on
/// its own neighbours, and its singular value stands in for the test of a unique intersection. Only the rows of the
/// graph that are visited are computed: p pairs cost O(p n d) time and O(n d) memory, on a sample as in
/// `pairwise_start`.
template <DenseData Data>
StartingAtoms<ScalarOf<Data>> correlation_graph_start(const Data& x, Index atom_count, Index sparsity,
                                                      const StartOptions& options = {}) {
  return detail::with_workers(team_of(x), options.run, [&](const Workers& workers) {
    detail::check_between("sparsity", sparsity, 1, x.cols(), "the dimension");
    return detail::run_start<ScalarOf<Data>>({workers, x}, atom_count, detail::sample_for(atom_count), options,
                                             [&](const Matrix<double>& y, Report& report) {
                                               return detail::correlation_graph_start(workers, y, atom_count, sparsity,
                                                                                      options.pairs_per_atom, report);
                                             });
  });
}

}  // namespace latent

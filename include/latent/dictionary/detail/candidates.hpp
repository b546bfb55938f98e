#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <latent/core/detail/checks.hpp>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/core/random.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/dictionary/candidates.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/uniform_sample.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/whiten.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

inline constexpr Index most_atoms = 4096;

/// Enough signals for each atom to be seen hundreds of times.
constexpr Index sample_for(Index atom_count) { return std::max<Index>(1 << 15, 128 * atom_count); }

inline void check_atom_count(const DenseReader& signals, Index atom_count) {
  check_not_empty("X", signals);
  check_between("atom_count", atom_count, 1, most_atoms, "the limit");
  require(signals.used_rows() >= atom_count, "X has ", signals.used_rows(),
          " signals, but must have at least one for each of the ", atom_count, " atoms");
}

/// The nonzero rows, at unit length.
inline Matrix<double> directions_of(Matrix<double> x) {
  const Vector<double> lengths = normalize_rows(x);
  Index kept = 0;
  for (Index i = 0; i < x.rows(); ++i) {
    if (lengths[i] > 0) x.row(kept++) = x.row(i);
  }
  require(kept > 0, "the signals are all zero, but must have something to learn from");
  return kept == x.rows() ? std::move(x) : Matrix<double>(x.topRows(kept));
}

/// Whitening in the span of the signals' top components, of which there are at most `most`.
inline Whitening<double> whiten_signals(const Workers& workers, const Matrix<double>& x, Index most) {
  return full_whitening(gram(workers, x) / static_cast<double>(x.rows()), RowVector<double>::Ones(x.cols()), 1e-11,
                        most);
}

/// Pairs of unit signals that probably share an atom: row i of `u` with row i of `v`.
struct SignalPairs {
  Matrix<double> u = {};
  Matrix<double> v = {};
};

/// Random signals, each with the most correlated of a few hundred others, signed to agree with it.
inline SignalPairs correlated_pairs(const Matrix<double>& x, Index count, Random& random) {
  const auto draw = [&](Index size) {
    std::vector<Index> rows(size);
    for (Index& row : rows) row = random.below(x.rows());
    return pick_rows(x, rows);
  };
  Matrix<double> others = draw(512);
  SignalPairs pairs{draw(count), Matrix<double>(count, x.cols())};
  normalize_rows(others);
  normalize_rows(pairs.u);
  const Matrix<double> cosines = multiply(pairs.u, others.transpose());
  // A signal's copy shares all its atoms, and so singles out none.
  const auto use = [](double cosine) { return std::abs(cosine) < 1 - 1e-9 ? std::abs(cosine) : 0; };
  for (Index i = 0; i < count; ++i) {
    Index best = 0;
    for (Index j = 1; j < others.rows(); ++j) best = use(cosines(i, j)) > use(cosines(i, best)) ? j : best;
    pairs.v.row(i) = std::copysign(1.0, cosines(i, best)) * others.row(best);
  }
  return pairs;
}

/// Unit directions that may be atoms, and how much each looks like one.
struct Candidates {
  Matrix<double> directions = {};
  Vector<double> scores = {};
};

/// At most `most` of those with a positive score, the best first, leaving out any within 45 degrees of a better one.
inline Matrix<double> distinct_directions(const Candidates& candidates, Index most) {
  const Matrix<double>& all = candidates.directions;
  std::vector<Index> kept;
  for (const Index i : top_indices(candidates.scores, all.rows())) {
    if (std::ssize(kept) == most || candidates.scores[i] <= 0) break;
    const auto near = [&](Index j) { return std::abs(all.row(i).dot(all.row(j))) > 0.7; };
    if (std::none_of(kept.begin(), kept.end(), near)) kept.push_back(i);
  }
  return pick_rows(all, kept);
}

/// Calls try_pairs(pairs) on blocks of pairs in parallel, and gathers the candidates. Those not reached score 0.
inline Candidates gather_candidates(const Workers& workers, const Matrix<double>& x, Index count, Report& report,
                                    const std::function<Candidates(const SignalPairs&)>& try_pairs) {
  constexpr Index block = 64;
  constexpr Index between_reports = 16 * block;
  Candidates all{Matrix<double>::Zero(count, x.cols()), Vector<double>::Zero(count)};
  for (Index done = 0; done < count; done += between_reports) {
    if (!workers.proceed({"start", done, count}, report)) break;
    workers.for_blocks(std::min(between_reports, count - done), block, [&](Range pairs) {
      Random random(workers.run().seed, done + pairs.begin);
      const Candidates some = try_pairs(correlated_pairs(x, pairs.size(), random));
      all.directions.middleRows(done + pairs.begin, pairs.size()) = some.directions;
      all.scores.segment(done + pairs.begin, pairs.size()) = some.scores;
    });
  }
  return all;
}

/// What the public starts share: checks, takes a sample, and says if `find` came back with too few atoms.
template <Real S>
StartingAtoms<S> run_start(const DenseReader& signals, Index atom_count, Index sample_size, const StartOptions& options,
                           const std::function<Matrix<double>(const Matrix<double>&, Report&)>& find) {
  check_atom_count(signals, atom_count);
  check_between("pairs_per_atom", options.pairs_per_atom, 1, 1024, "the limit");
  Report report{.passes = 1};
  const Matrix<double> atoms = find(directions_of(uniform_sample(signals, sample_size)), report);
  if (atoms.rows() < atom_count) {
    report.stop(Status::iteration_limit, "only ", atoms.rows(), " of the ", atom_count,
                " atoms were found; raise pairs_per_atom, or ask for fewer");
  }
  return {atoms.cast<S>(), report};
}

}  // namespace latent::detail

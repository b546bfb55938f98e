#pragma once

#include <algorithm>
#include <latent/core/detail/search.hpp>
#include <latent/dictionary/detail/alternate.hpp>
#include <latent/dictionary/detail/candidates.hpp>
#include <latent/dictionary/detail/correlation_graph_start.hpp>
#include <latent/dictionary/detail/er_spud.hpp>
#include <latent/dictionary/detail/pairwise_start.hpp>
#include <latent/dictionary/model.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/linalg/products.hpp>
#include <optional>
#include <utility>

namespace latent::detail {

/// Chooses where the alternation starts, and runs it on the first batch.
class AtomSearch {
 public:
  AtomSearch(const Workers& workers, Alternation& alternation, const Matrix<double>& x, Index atom_count,
             Index sparsity)
      : workers_(workers),
        alternation_(alternation),
        x_(x),
        directions_(directions_of(x)),
        atom_count_(atom_count),
        sparsity_(sparsity),
        random_(workers.run().seed, -2) {}

  Dictionary<double> run(const DictionaryOptions& options) {
    const bool warm = options.atoms.size() > 0;
    const auto fit_from = [&](Matrix<double> atoms, DictionaryReport report, bool searches = true) {
      const Merit merit = options.polish ? alternation_.settle(x_, atoms, report, searches) : Merit();
      return Fit{{std::move(atoms), std::move(report)}, merit};
    };
    const auto fit_of_kind = [&](DictionaryStart kind) {
      DictionaryReport report;
      Matrix<double> atoms = start(kind, report);
      return fit_from(std::move(atoms), std::move(report));
    };
    const Fit first = warm ? fit_from(filled_up(options.atoms), {}) : fit_of_kind(options.start);
    if (!options.polish || warm || options.start != DictionaryStart::automatic) return first.model;

    // With few atoms or dimensions the spectral start is weak, but whole fits are cheap.
    const Index round = x_.rows() * (atom_count_ + 64) * (x_.cols() + sparsity_ * sparsity_);
    const bool may_whiten = first.merit.inexact && alternation_.codes_to_sparsity() && round < Index{1} << 28 &&
                            is_uneven(first.model.atoms);
    const Index restarts = std::clamp<Index>((Index{1} << 26) / round, may_whiten ? 1 : 0, 12);
    const auto restart = [&](const Fit& best, const Tries& tries) -> std::optional<Fit> {
      if (best.merit.cost == 0) return std::nullopt;
      // Among atoms that are much alike, a further search would chase the coder's own errors.
      if (may_whiten && tries.all % 2 == 0) return fit_from(atoms_of_white_signals(tries.all), {}, false);
      const bool is_basis = tries.all == (may_whiten ? 1 : 0) && atom_count_ <= std::min<Index>(x_.cols(), 20);
      return fit_of_kind(is_basis ? DictionaryStart::er_spud : DictionaryStart::signals);
    };
    const auto gain = [](const Fit& trial, const Fit& best) { return trial.merit.beats(best.merit) ? 1 : 0; };
    return search(workers_, first, {restarts, restarts}, restart, gain).model;
  }

 private:
  struct Fit {
    Dictionary<double> model = {};
    Merit merit = {};
  };

  Matrix<double> start(DictionaryStart kind, Report& report) {
    const Index pairs = std::max<Index>(2, 256 / atom_count_);
    if (kind == DictionaryStart::signals) return filled_up({});
    if (kind == DictionaryStart::correlation_graph) {
      return filled_up(correlation_graph_start(workers_, directions_, atom_count_, sparsity_, 2 * pairs, report));
    }
    if (kind == DictionaryStart::er_spud) {
      Report stage;  // its complaints about noise do not matter to a start
      return filled_up(er_spud(workers_, some(directions_, sample_for_er_spud(atom_count_)), atom_count_, 2, stage));
    }
    Matrix<double> spectral = filled_up(pairwise_start(workers_, directions_, atom_count_, pairs, report));
    if (kind == DictionaryStart::pairwise) return spectral;
    Matrix<double> plain = filled_up({});
    const Matrix<double> trial = some(x_, 4096);
    const double spectral_cost = alternation_.code(trial, spectral).cost();
    return spectral_cost <= alternation_.code(trial, plain).cost() ? spectral : plain;
  }

  /// Whether some atoms are used far more than others, or are much alike.
  bool is_uneven(const Matrix<double>& atoms) {
    constexpr double even_ratio = 3;
    constexpr double incoherent = 0.7;
    const Vector<double> masses = atom_masses(alternation_.code(x_, atoms));
    return masses.maxCoeff() > even_ratio * masses.minCoeff() || NearestAtoms(atoms).cosines.mean() > incoherent;
  }

  /// A linear map keeps signals sparse. Whitening shrinks the common atoms, which would draw the others to themselves,
  /// and takes out what nonnegative atoms share.
  Matrix<double> atoms_of_white_signals(Index attempt) {
    constexpr double ridge = 0.05;  // of the mean variance, or directions that hold only noise would count as much
    Matrix<double> moment = gram(workers_, x_);
    add_to_diagonal(moment, ridge * moment.trace() / static_cast<double>(x_.cols()));
    const Matrix<double> root = inverse_cholesky(moment);
    const Matrix<double> white = product(
        workers_, x_, Matrix<double>(root.transpose() * std::sqrt(x_.squaredNorm() / static_cast<double>(x_.cols()))));
    AtomSearch inner(workers_, alternation_, white, atom_count_, sparsity_);
    inner.random_ = Random(workers_.run().seed + attempt, -7);
    DictionaryReport stage;
    Matrix<double> atoms = inner.start(attempt == 0 ? DictionaryStart::automatic : DictionaryStart::signals, stage);
    alternation_.settle(white, atoms, stage);
    return filled_up(multiply(atoms, multiply(root, moment)));
  }

  Matrix<double> some(const Matrix<double>& rows, Index count) {
    return pick_rows(rows, random_.subset(count, rows.rows()));
  }

  /// The atoms, then random signals until there are enough.
  Matrix<double> filled_up(Matrix<double> atoms) {
    const Index known = atoms.rows();
    const Matrix<double> extra = some(directions_, atom_count_ - known);
    atoms.conservativeResize(atom_count_, x_.cols());
    for (Index j = known; j < atom_count_; ++j) atoms.row(j) = extra.row((j - known) % extra.rows());
    normalize_rows(atoms);
    return atoms;
  }

  const Workers& workers_;
  Alternation& alternation_;
  const Matrix<double>& x_;
  Matrix<double> directions_;
  Index atom_count_;
  Index sparsity_;
  Random random_;
};

}  // namespace latent::detail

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
    const auto fit_from = [&](std::optional<DictionaryStart> kind) {
      Fit fit;
      auto& [atoms, report] = fit.model;
      atoms = kind ? start(*kind, report) : filled_up(options.atoms);
      if (options.polish) fit.merit = alternation_.settle(x_, atoms, report);
      return fit;
    };
    const Fit first = fit_from(warm ? std::nullopt : std::optional(options.start));
    if (!options.polish || warm || options.start != DictionaryStart::automatic) return first.model;

    // With few atoms or dimensions the spectral start is weak, but whole fits are cheap.
    const Index round = x_.rows() * (atom_count_ + 64) * (x_.cols() + sparsity_ * sparsity_);
    const Index restarts = std::min<Index>((Index{1} << 26) / round, 12);
    const auto restart = [&](const Fit& best, const Tries& tries) -> std::optional<Fit> {
      if (best.merit.cost == 0) return std::nullopt;
      const bool is_basis = tries.all == 0 && atom_count_ <= std::min<Index>(x_.cols(), 20);
      return fit_from(is_basis ? DictionaryStart::er_spud : DictionaryStart::signals);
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

#pragma once

#include <algorithm>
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
    Dictionary<double> best;
    best.atoms = warm ? filled_up(options.atoms) : start(options.start, best.report);
    if (!options.polish) return best;
    Merit merit = alternation_.settle(x_, best.atoms, best.report);
    if (warm || options.start != DictionaryStart::automatic) return best;

    // With few atoms or dimensions the spectral start is weak, but whole fits are cheap.
    const Index round = x_.rows() * (atom_count_ + 64) * (x_.cols() + sparsity_ * sparsity_);
    const Index restarts = std::min<Index>((Index{1} << 26) / round, 12);
    for (Index i = 0; i < restarts && merit.cost > 0 && best.report.status != Status::cancelled; ++i) {
      const bool is_basis = i == 0 && atom_count_ <= std::min<Index>(x_.cols(), 20);
      Dictionary<double> other;
      other.atoms = start(is_basis ? DictionaryStart::er_spud : DictionaryStart::signals, other.report);
      const Merit others = alternation_.settle(x_, other.atoms, other.report);
      if (other.report.status == Status::cancelled) {
        best.report.absorb(other.report);
      } else if (others.beats(merit)) {
        merit = others;
        best = std::move(other);
      }
    }
    return best;
  }

 private:
  Matrix<double> start(DictionaryStart kind, Report& report) {
    const Index pairs = std::max<Index>(2, 256 / atom_count_);
    if (kind == DictionaryStart::signals) return filled_up({});
    if (kind == DictionaryStart::correlation_graph) {
      return filled_up(correlation_graph_start(workers_, directions_, atom_count_, sparsity_, 2 * pairs, report));
    }
    if (kind == DictionaryStart::er_spud) {
      Report stage;  // its complaints about noise do not matter to a start
      Matrix<double> atoms =
          er_spud(workers_, some(directions_, sample_for_er_spud(atom_count_)), atom_count_, 2, stage);
      if (stage.status == Status::cancelled) report.absorb(stage);
      return filled_up(std::move(atoms));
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

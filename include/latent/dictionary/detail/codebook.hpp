#pragma once

#include <cmath>
#include <latent/linalg/detail/aligned_matrix.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/lanes.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>

namespace latent::detail {

/// Past this many atoms their Gram matrix is not stored.
inline constexpr Index most_tabulated_atoms = 4096;

/// Atoms as the coders want them, in their working precision. Rows that run over the atoms are padded with zeros.
template <Real W>
struct Codebook {
  /// With `equalize` each atom gets unit length. Without it the longest does, and their ratios are kept.
  Codebook(Matrix<double> atoms, bool equalize) : units(normalize_rows(atoms)), equalized(equalize) {
    const Index m = atoms.rows();
    if (!equalize) {
      const double longest = units.maxCoeff();
      for (Index j = 0; j < m; ++j) atoms.row(j) *= units[j] / longest;
      units.setConstant(longest);
    }
    columns.setZero(atoms.cols(), padded(m));
    columns.leftCols(m) = atoms.transpose().cast<W>();
    if (m > most_tabulated_atoms) return;
    gram = {columns.cols(), columns.cols()};
    set_product(gram.matrix(), columns.transpose(), columns);
  }

  /// What each given atom was divided by.
  Vector<double> units;
  bool equalized;
  /// d x atoms.
  Matrix<W> columns;
  AlignedMatrix<W> gram;
};

/// The atoms' dot products, over the entries that one signal has.
template <Real W>
class Overlaps {
 public:
  explicit Overlaps(const Codebook<W>& book) : book_(book), row_(width()) {}

  [[nodiscard]] Index width() const { return book_.columns.cols(); }

  void see_all() { seen_ = nullptr; }

  /// Cuts the atoms down to the entries where `seen` is 1 and, if they are equalized, stretches them to unit length
  /// again. The signal's correlations follow. `seen` must outlive its use.
  void see_only(const W* seen, W* correlations) {
    seen_ = seen;
    stretches_.setOnes(width());
    if (!book_.equalized) return;
    row_.setZero();
    for (Index t = 0; t < book_.columns.rows(); ++t) {
      if (seen[t] > 0) add_products(&book_.columns(t, 0), &book_.columns(t, 0), row_.data(), width());
    }
    for (Index j = 0; j < width(); ++j) {
      // An atom that barely shows here would explain a little at the price of anything at all in the gaps.
      stretches_[j] = row_[j] > W{1e-6F} ? 1 / std::sqrt(row_[j]) : 0;
      correlations[j] *= stretches_[j];
    }
  }

  /// The given atom's coefficient that stands for 1 of the working atom.
  [[nodiscard]] double unit(Index atom) const { return (seen_ != nullptr ? stretches_[atom] : 1) / book_.units[atom]; }

  /// Of one atom with all. The row lasts until the next call.
  const W* of(Index atom) { return seen_ == nullptr && book_.gram.size() > 0 ? &book_.gram(atom, 0) : computed(atom); }

 private:
  const W* computed(Index atom) {
    row_.setZero();
    for (Index t = 0; t < book_.columns.rows(); ++t) {
      if (seen_ == nullptr || seen_[t] > 0)
        add_scaled(book_.columns(t, atom), &book_.columns(t, 0), row_.data(), width());
    }
    for (Index j = 0; j < width() && seen_ != nullptr; ++j) row_[j] *= stretches_[atom] * stretches_[j];
    return row_.data();
  }

  const Codebook<W>& book_;
  const W* seen_ = nullptr;
  Vector<W> stretches_;
  Vector<W> row_;
};

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/random.hpp>
#include <latent/dictionary/detail/alternate.hpp>
#include <latent/dictionary/detail/coded_batch.hpp>
#include <latent/dictionary/detail/replace_atoms.hpp>
#include <latent/dictionary/detail/top_direction.hpp>
#include <latent/dictionary/detail/updates.hpp>
#include <latent/dictionary/model.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>

namespace latent::detail {

/// Random sums of the signals, which have their second moment but are nearly Gaussian.
inline Matrix<double> scrambled(const Matrix<double>& x, Index count, Random random) {
  constexpr Index terms = 32;
  Matrix<double> sums = Matrix<double>::Zero(count, x.cols());
  for (Index i = 0; i < count * terms; ++i) {
    const double factor = random.sign() / std::sqrt(double{terms});
    add_scaled(factor, &x(random.below(x.rows()), 0), &sums(i / terms, 0), x.cols());
  }
  return sums;
}

/// Sums of random atoms with the coefficients of a batch's signals, and so without noise.
inline Matrix<double> exact_signals(const CodedBatch& batch, const Matrix<double>& atoms, Index count, Random random) {
  Matrix<double> sums = Matrix<double>::Zero(count, atoms.cols());
  for (Index i = 0; i < count; ++i) {
    const auto code = batch.codes().row(random.below(batch.codes().rows()));
    for (Index e = 0; const Index j : random.subset(code.size, atoms.rows()))
      add_scaled(random.sign() * code.values[e++], row_of(atoms, j), row_of(sums, i), atoms.cols());
  }
  return sums;
}

/// Fills in the evidence, from X coded with the final atoms. Its rows had these lengths before they were scaled.
inline void diagnose(const Workers& workers, Alternation& alternation, const Matrix<double>& x,
                     const Vector<double>& lengths, const Matrix<double>& atoms, DictionaryReport& report) {
  const CodedBatch& batch = alternation.code(x, atoms);
  const auto n = static_cast<double>(x.rows());
  const Vector<double> sizes = lengths / lengths.maxCoeff();
  report.residual = batch.relative_errors.cwiseProduct(sizes).norm() / sizes.norm();
  report.median_residual = batch.median_error();
  report.coherence = NearestAtoms(atoms).cosines.maxCoeff();
  report.use.resize(atoms.rows());
  Index unused = 0;
  Index misfits = 0;
  for (Index j = 0; j < atoms.rows(); ++j) {
    report.use[j] = static_cast<double>(batch.users(j).size) / n;
    unused += Index{batch.users(j).size == 0};
    misfits += Index{batch.typical_errors[j] > std::max(10 * report.median_residual, 1e-6)};
  }
  // Errors that a minority of signals have, along one direction and as large as an atom's share, point to a missing
  // atom.
  const double leftover =
      top_direction(batch.residuals, Random(workers.run().seed, -5).normal_matrix(1, x.cols()), 8).energy;
  const bool lacks_atoms =
      batch.residual() > 1.3 * report.median_residual && leftover > 0.4 * atom_masses(batch).mean();
  const double cost = batch.cost() / n;
  const double coders_error =
      alternation.codes_to_sparsity()
          ? alternation.code(exact_signals(batch, atoms, 512, Random(workers.run().seed, -6)), atoms).median_error()
          : 0;
  const Matrix<double> gaussian = scrambled(x, std::clamp<Index>(x.rows(), 512, 2048), Random(workers.run().seed, -3));
  const double gaussian_cost = alternation.code(gaussian, atoms).cost() / static_cast<double>(gaussian.rows());
  report.cost_ratio = cost < gaussian_cost ? cost / gaussian_cost : 1;

  const double uses = n * report.use.mean();
  const bool is_exact = report.median_residual < 1e-6 && x.rows() >= 4 * atoms.rows();
  if (uses < (is_exact ? 1 : 30)) {
    report.flag(FindingCode::too_little_data, "an atom has only ", std::lround(uses),
                " uses on average, too few to tell it from noise: ask for fewer atoms, "
                "or give more signals, a larger batch_size or a smaller max_error");
  } else if (report.cost_ratio * (1 + 1 / std::sqrt(uses)) > 0.92) {  // atoms partly fit the noise of few signals
    report.flag(FindingCode::no_structure,
                "Gaussian noise of the same covariance is about as sparse in these atoms as the signals are: they have "
                "no sparse structure, or it needs another sparsity");
  } else if (report.coherence > 0.999) {
    report.flag(FindingCode::too_many_components,
                "two atoms are all but the same: atom_count is more than the signals need");
  } else if (report.status == Status::converged && lacks_atoms) {
    report.flag(FindingCode::too_few_components, "some signals hold an atom that was not found: raise atom_count");
  } else if (report.status == Status::converged && unused + misfits > 0) {
    report.flag(FindingCode::misfit, unused, " atoms are unused and ", misfits,
                " fit their signals far worse than the rest: ",
                "atom_count is not the true number, or some atoms were not found");
  } else if (report.status == Status::converged && report.median_residual > 1e-6 &&
             coders_error > 0.3 * report.median_residual) {
    report.flag(FindingCode::not_unique,
                "the coder fails on most sums of this many atoms even without noise, so the atoms may not be the true "
                "ones: the sparsity is too high for this dimension");
  }
}

}  // namespace latent::detail

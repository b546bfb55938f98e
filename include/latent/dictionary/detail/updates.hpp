#pragma once

#include <algorithm>
#include <cmath>
#include <latent/dictionary/detail/coded_batch.hpp>
#include <latent/dictionary/model.hpp>
#include <latent/linalg/detail/aligned_matrix.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/products.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <utility>
#include <vector>

/// Each update lowers sum_i w_i |x_i - c_i A|^2.
namespace latent::detail {

/// The diagonal of C' W C.
inline Vector<double> atom_masses(const CodedBatch& batch) {
  Vector<double> masses = Vector<double>::Zero(batch.atom_count());
  for (Index j = 0; j < masses.size(); ++j) {
    const auto [signals, values, size] = batch.users(j);
    for (Index e = 0; e < size; ++e) masses[j] += batch.weights[signals[e]] * values[e] * values[e];
  }
  return masses;
}

/// F' W R, where F holds f(c) for each coefficient c.
template <class Function>
Matrix<double> residual_pull(const Workers& workers, const CodedBatch& batch, const Function& f) {
  const Index d = batch.residuals.cols();
  return workers.sum_blocks(batch.residuals.rows(), 16 * batch.atom_count(), [&](Range rows) {
    AlignedMatrix<double> sum(batch.atom_count(), d);
    sum.matrix().setZero();
    std::vector<double> factors(d);
    for (Index i = rows.begin; i < rows.end; ++i) {
      const auto [atoms, values, size] = batch.codes().row(i);
      for (Index e = 0; e < size; ++e) factors[e] = batch.weights[i] * f(values[e]);
      scatter_row(Entries<double, int>{atoms, factors.data(), size}, &batch.residuals(i, 0), d, sum.data());
    }
    return Matrix<double>(sum.matrix());
  });
}

/// What an update needs from the signals. Both are sums over them, so that batches and processes add theirs up.
struct UpdateSums {
  /// m x m, or m x 1 where it is diagonal.
  Matrix<double> normal = {};
  Matrix<double> pull = {};
};

inline UpdateSums mod_sums(const Workers& workers, const CodedBatch& batch) {
  Matrix<double> normal = Matrix<double>::Zero(batch.atom_count(), batch.atom_count());
  workers.for_each(batch.atom_count(), [&](Index j) {
    const auto [signals, values, size] = batch.users(j);
    double* const row = row_of(normal, j);
    for (Index e = 0; e < size; ++e) {
      const auto partners = batch.codes().row(signals[e]);
      const double factor = batch.weights[signals[e]] * values[e];
      for (Index p = 0; p < partners.size; ++p) row[partners.columns[p]] += factor * partners.values[p];
    }
    // Atoms that are only ever used together would otherwise fly apart.
    normal(j, j) *= 1 + 1e-3;
  });
  return {std::move(normal), residual_pull(workers, batch, [](double c) { return c; })};
}

/// The codes hide part of the way that an atom has to go: what lies in the span of a signal's other atoms and, while
/// they are rough, more.
inline double mod_stride(const CodedBatch& batch) {
  const Index rows = batch.codes().rows();
  const double hidden = static_cast<double>(batch.codes().stored({0, rows}).size - rows) /
                        static_cast<double>(rows * batch.residuals.cols());
  return batch.median_error() > 0.01 ? 1.3 : std::clamp(1 / (1 - hidden), 1.0, 1.3);
}

/// Engan, Aase and Husoy (1999), as a correction to the atoms, so that an unused one stays and rounding stays small.
inline void update_by_mod(const UpdateSums& sums, double stride, Matrix<double>& atoms) {
  const Matrix<double> root = inverse_cholesky(sums.normal);
  add_product(atoms, stride, root.transpose(), multiply(root, sums.pull));
}

/// Rubinstein, Zibulevsky and Elad (2008). It keeps the batch's residuals up to date, but not its codes.
inline void update_by_ksvd(CodedBatch& batch, Matrix<double>& atoms) {
  const Index d = atoms.cols();
  const Vector<double> masses = atom_masses(batch);
  for (Index j = 0; j < atoms.rows(); ++j) {
    const auto users = batch.users(j);
    const RowVector<double> old = atoms.row(j);
    RowVector<double> atom = masses[j] * old;
    const auto residual = [&](Index e) { return row_of(batch.residuals, users.columns[e]); };
    at_widest([&]<class Isa>() {
      for (Index e = 0; e < users.size; ++e)
        add_scaled<Isa>(batch.weights[users.columns[e]] * users.values[e], residual(e), atom.data(), d);
    });
    if (!(atom.norm() > 0)) continue;
    atom.normalize();
    at_widest([&]<class Isa>() {
      for (Index e = 0; e < users.size; ++e) {
        add_scaled<Isa>(users.values[e], old.data(), residual(e), d);
        add_scaled<Isa>(-dot<Isa>(residual(e), atom.data(), d), atom.data(), residual(e), d);
      }
    });
    atoms.row(j) = atom;
  }
}

inline UpdateSums neural_sums(const Workers& workers, const CodedBatch& batch) {
  Matrix<double> sizes = Matrix<double>::Zero(batch.atom_count(), 1);
  for (Index j = 0; j < sizes.rows(); ++j) {
    const auto [signals, values, size] = batch.users(j);
    for (Index e = 0; e < size; ++e) sizes(j, 0) += batch.weights[signals[e]] * std::abs(values[e]);
  }
  return {std::move(sizes), residual_pull(workers, batch, [](double c) { return std::copysign(1.0, c); })};
}

/// Arora, Ge, Ma and Moitra (2015): a_j += eta mean(sign(c_j) r), with the eta that undoes an atom's own error.
inline void update_by_neural_rule(const UpdateSums& sums, Matrix<double>& atoms) {
  for (Index j = 0; j < atoms.rows(); ++j) {
    if (sums.normal(j, 0) > 0) atoms.row(j) += sums.pull.row(j) / sums.normal(j, 0);
  }
}

inline void update_atoms(const Workers& workers, AtomUpdate update, CodedBatch& batch, Matrix<double>& atoms) {
  switch (update) {
    case AtomUpdate::mod: update_by_mod(mod_sums(workers, batch), mod_stride(batch), atoms); break;
    case AtomUpdate::ksvd: update_by_ksvd(batch, atoms); break;
    case AtomUpdate::neural: update_by_neural_rule(neural_sums(workers, batch), atoms); break;
  }
  normalize_rows(atoms);
}

}  // namespace latent::detail

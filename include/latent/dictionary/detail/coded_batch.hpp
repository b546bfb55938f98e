#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/quantile.hpp>
#include <latent/dictionary/detail/sparse_encode.hpp>
#include <latent/linalg/detail/aligned_matrix.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/products.hpp>
#include <limits>
#include <utility>
#include <vector>

namespace latent::detail {

/// Signals coded with the present atoms, and all that the updates ask about them.
class CodedBatch {
 public:
  /// Codes the rows of X. Float is twice as fast, and serves while the errors are far above its rounding.
  /// Weights follow the `typical` errors, if they are given, and otherwise these signals' own.
  void code(const Workers& workers, const Matrix<double>& x, const Matrix<double>& atoms, const CodingRule& rule,
            bool in_float, const Vector<double>& typical = {}) {
    const DenseReader signals(workers, x);
    SparseMatrix<double> fresh = in_float ? sparse_encode<double, float>(signals, atoms, rule)
                                          : sparse_encode<double, double>(signals, atoms, rule);
    codes_.swap(fresh);
    by_atom_ = codes_.transpose();
    find_residuals(workers, x, atoms);
    median_error_ = median_over_users();
    typical_errors = typical.size() > 0 ? typical : median_errors(workers);
    weigh(workers);
  }

  [[nodiscard]] Index atom_count() const { return codes_.cols(); }
  [[nodiscard]] SparseView<double> codes() const { return sparse_view(codes_); }
  /// The signals that use an atom, and its coefficients in them.
  [[nodiscard]] Entries<double, int> users(Index atom) const { return sparse_view(by_atom_).row(atom); }

  /// |R| / |X|.
  [[nodiscard]] double residual() const { return std::sqrt(squared_errors.sum() / energy_); }

  /// The same with each signal's weight, times the atoms in use. Coding to a sparsity fixes the one factor, and coding
  /// to an error bound the other.
  [[nodiscard]] double cost() const {
    return std::sqrt(squared_errors.dot(weights) / energy_) * static_cast<double>(codes_.nonZeros());
  }

  /// Over the signals that use an atom.
  [[nodiscard]] double median_error() const { return median_error_; }

  Matrix<double> residuals;
  Vector<double> squared_errors;
  /// |r| / |x| for each signal, and its median over each atom's users.
  Vector<double> relative_errors;
  Vector<double> typical_errors;
  Vector<double> weights;

 private:
  void find_residuals(const Workers& workers, const Matrix<double>& x, const Matrix<double>& atoms) {
    AlignedMatrix<double> negated(atoms.rows(), atoms.cols());
    set_scaled(-1.0, atoms.data(), negated.data(), atoms.size());
    residuals.resize(x.rows(), x.cols());
    squared_errors.resize(x.rows());
    relative_errors.resize(x.rows());
    energy_ = std::numeric_limits<double>::min() + workers.sum_blocks(x.rows(), 256, [&](Range rows) {
      const Index d = x.cols();
      // Step by step, since a row that was just written is slow to read.
      std::copy_n(row_of(x, rows.begin), rows.size() * d, row_of(residuals, rows.begin));
      for (Index i = rows.begin; i < rows.end; ++i)
        gather_rows(codes().row(i), negated.data(), d, row_of(residuals, i));
      double energy = 0;
      for (Index i = rows.begin; i < rows.end; ++i) {
        const double own = dot(row_of(x, i), row_of(x, i), d);
        squared_errors[i] = dot(row_of(residuals, i), row_of(residuals, i), d);
        relative_errors[i] = own > 0 ? std::sqrt(squared_errors[i] / own) : 0;
        energy += own;
      }
      return energy;
    });
  }

  [[nodiscard]] double median_over_users() const {
    std::vector<double> errors;
    for (Index i = 0; i < codes_.rows(); ++i) {
      if (codes().row(i).size > 0) errors.push_back(relative_errors[i]);
    }
    return median_of(std::move(errors));
  }

  [[nodiscard]] Vector<double> median_errors(const Workers& workers) const {
    Vector<double> medians(atom_count());
    workers.for_each(atom_count(), [&](Index j) {
      const auto [signals, values, size] = users(j);
      std::vector<double> errors(size);
      for (Index e = 0; e < size; ++e) errors[e] = relative_errors[signals[e]];
      medians[j] = median_of(std::move(errors));
    });
    return medians;
  }

  /// A greedy coder gets some signals wrong even with the true atoms, and least squares would stall at their pull. So a
  /// signal counts less if its error is far above what is typical of every atom that it uses. On real data few are.
  void weigh(const Workers& workers) {
    weights.resize(codes_.rows());
    workers.for_blocks(codes_.rows(), 1024, [&](Range rows) {
      for (Index i = rows.begin; i < rows.end; ++i) {
        const auto [atoms, values, size] = codes().row(i);
        double bound = size > 0 ? std::numeric_limits<double>::epsilon() : 1;
        for (Index e = 0; e < size; ++e) bound = std::max(bound, 2 * typical_errors[atoms[e]]);
        const double shrink = bound / std::max(relative_errors[i], bound);
        weights[i] = shrink * shrink;
      }
    });
  }

  SparseMatrix<double> codes_;
  SparseMatrix<double> by_atom_;
  double energy_ = 0;
  double median_error_ = 0;
};

}  // namespace latent::detail

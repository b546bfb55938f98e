#pragma once

#include <algorithm>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/moments/detail/gaussian_mixture.hpp>
#include <latent/moments/detail/sample_moments.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <latent/tensor/detail/decompose_moments.hpp>
#include <latent/tensor/detail/split_columns.hpp>
#include <numbers>
#include <vector>

/// An estimate for Gaussians that share their mean: a variant of Ge, Huang and Kakade (2015), whose proof does not
/// cover it.
///
/// Once the rows are white, component i has covariance I + sum_a c_ia E_a, for k - 1 orthonormal symmetric matrices
/// E_a. The fourth cumulant gives those, and the sixth moment gives the third moment of the c_i, which is a small
/// tensor.
namespace latent::detail {

inline constexpr Index max_covariance_start_dimension = 24;
inline constexpr Index max_covariance_start_components = 8;

struct CovarianceBasis {
  /// I, and then the E_a.
  std::vector<Matrix<double>> matrices = {};
  /// The second moment of the c_i, which is diagonal.
  Vector<double> spreads = {};
};

/// The cumulant maps a symmetric A to sum_a s_a (E_a <E_a, A> + 2 E_a A E_a). Its top eigenpairs would be the (s_a,
/// E_a) but for the second term, so that is estimated from them and taken off, by turns.
inline CovarianceBasis covariance_basis(const Tensor<double>& cumulant, Index count, double tolerance) {
  const Index d = cumulant.shape()[0];
  Matrix<double> packing =
      Matrix<double>::Zero(pair_place(d, 0), d * d);  // onto an orthonormal basis of symmetric matrices
  for (Index i = 0; i < d * d; ++i) packing(pair_place(i / d, i % d), i) = i / d == i % d ? 1 : 1 / std::numbers::sqrt2;
  const auto packed = [&](const Matrix<double>& flat) {
    return multiply(packing, multiply(flat, packing.transpose()));
  };
  const Matrix<double> whole = packed(as_square(cumulant));

  Matrix<double> second_term = Matrix<double>::Zero(whole.rows(), whole.cols());
  CovarianceBasis basis;
  for (int round = 0; round < 30; ++round) {
    const Matrix<double> first_term = whole - second_term;
    const Workers one_thread({.threads = 1});
    const Eigenpairs<double> pairs = top_eigenpairs(one_thread, matrix_operator<double>(one_thread, first_term), count,
                                                    {.tolerance = 1e-5, .max_passes = 20});
    basis = {{identity(d)}, pairs.values.cwiseMax(0)};
    const Matrix<double> entries = multiply(pairs.vectors.transpose(), packing);
    Matrix<double> sandwich = Matrix<double>::Zero(d * d, d * d);
    for (Index a = 0; a < count; ++a) {
      const Matrix<double>& e = basis.matrices.emplace_back(Matrix<double>::Map(entries.row(a).data(), d, d));
      for (Index i = 0; i < d * d; ++i)
        sandwich.block(i / d * d, i % d * d, d, d) += 2 * basis.spreads[a] * e(i / d, i % d) * e;
    }
    const Matrix<double> change = (packed(sandwich) - second_term) / 2;
    if (change.norm() <= tolerance * second_term.norm()) break;
    second_term += change;
  }
  return basis;
}

/// The third moment of z = (1, c), from that of the forms q_a = y' E_a y - tr E_a.
///
/// Given a component, whose covariance is sum_p z_p E_p, the q have mean c, covariance 2 tr(E_a S E_b S) and third
/// cumulant 8 tr(E_a S E_b S E_c S). All three are polynomials in z, so E[q q q] is linear in E[z z z].
inline Tensor<double> coefficient_moment(const CovarianceBasis& basis, const Tensor<double>& forms) {
  const auto& e = basis.matrices;
  const Index k = std::ssize(e);
  const Index size = e[0].size();
  Matrix<double> twos(k * k, size);  // E_a E_p
  Matrix<double> twos_transposed(k * k, size);
  Matrix<double> fours(k * k * k * k, size);
  const auto entries = [&](Matrix<double>& table, Index i) {
    return Matrix<double>::Map(table.row(i).data(), e[0].rows(), e[0].cols());
  };
  for (Index i = 0; i < k * k; ++i) {
    const Matrix<double> two = multiply(e[i / k], e[i % k]);
    entries(twos, i) = two;
    entries(twos_transposed, i) = Matrix<double>(two.transpose());
  }
  for (Index i = 0; i < fours.rows(); ++i)
    entries(fours, i) = multiply(entries(twos, i / (k * k)), entries(twos, i % (k * k)));
  const Matrix<double> traces_of_four = multiply(twos, twos_transposed.transpose());
  const Matrix<double> traces_of_six = multiply(fours, twos_transposed.transpose());

  const Matrix<Index> triples = all_indices({k, k, k});
  Matrix<double> system = identity(triples.rows());
  Matrix<double> known = forms.values();
  for (Index row = 0; row < triples.rows(); ++row) {
    const Index a = triples(row, 0);
    const Index b = triples(row, 1);
    const Index c = triples(row, 2);
    if (a * b * c == 0) {
      // A moment of lower order, which the basis has already given.
      const Index last = std::max({a, b, c});
      const bool is_square = count_where(3, [&](Index i) { return triples(row, i) == last; }) == 2;
      known(row, 0) = last == 0 ? 1 : is_square ? basis.spreads[last - 1] : 0;
      continue;
    }
    for (Index column = 0; column < triples.rows(); ++column) {
      const Index ap = a * k + triples(column, 0);
      const Index bq = b * k + triples(column, 1);
      const Index cr = c * k + triples(column, 2);
      system(row, column) += 8 * traces_of_six(ap * k * k + bq, cr);
      if (triples(column, 0) == a) system(row, column) += 2 * traces_of_four(bq, cr);
      if (triples(column, 1) == b) system(row, column) += 2 * traces_of_four(ap, cr);
      if (triples(column, 2) == c) system(row, column) += 2 * traces_of_four(ap, bq);
    }
  }
  // Only its symmetric part is determined.
  const Tensor<double> solved({k, k, k}, solve(system, known));
  Matrix<double> swapped(k * k, k);
  for (Index i = 0; i < triples.rows(); ++i)
    swapped.data()[i] = solved.data()[i] + solved(triples(i, 1), triples(i, 0), triples(i, 2));
  Tensor<double> moment({k, k, k});
  add_rotations(1.0 / 6, swapped, moment);
  return moment;
}

/// For centred rows, and 2 <= k <= rank (rank + 1) / 2. A covariance may come out indefinite.
inline Mixture covariance_start(const DenseReader& rows, const Whitening<double>& whitening, Index k) {
  const Tensor<double> cumulant = white_cumulant(rows, whitening);
  const double well_within_noise = 0.3 * inverse_root(rows.sample_size());
  const CovarianceBasis basis = covariance_basis(cumulant, k - 1, well_within_noise);
  const auto forms = [&](const Matrix<double>& x) {
    const Matrix<double> y = whitened(whitening, x);
    Matrix<double> q = Matrix<double>::Ones(k, x.cols());
    for (Index a = 1; a < k; ++a) {
      const Matrix<double>& e = basis.matrices[a];
      set_affine(1.0, -diagonal_of(e).sum(), column_dots(multiply(e, y), y).data(), row_of(q, a), q.cols());
    }
    return q;
  };
  const Tensor<double> third = coefficient_moment(basis, sample_moment(rows, forms, k, 3));
  const Vector<double> second = tabulate(k, [&](Index a) { return a == 0 ? 1 : basis.spreads[a - 1]; });

  const MomentFit fit = decompose_moments(rows.workers(), diagonal_matrix(second), third);

  Mixture mixture{
      fit.weights, Matrix<double>::Zero(k, rows.cols()), {}, {fit.report, MixtureStart::covariance_moments}};
  for (Index j = 0; j < k; ++j) {
    Matrix<double> white = basis.matrices[0];
    for (Index a = 1; a < k; ++a) white += fit.components(j, a) * basis.matrices[a];
    mixture.covariances.push_back(multiply(multiply(whitening.inverse, white), whitening.inverse.transpose()));
  }
  return mixture;
}

}  // namespace latent::detail

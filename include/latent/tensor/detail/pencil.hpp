#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/general_eigen.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/linalg/khatri_rao.hpp>
#include <latent/linalg/products.hpp>
#include <latent/tensor/detail/mode_product.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/split_columns.hpp>
#include <latent/tensor/mode_product.hpp>
#include <latent/tensor/model.hpp>
#include <optional>
#include <utility>

namespace latent::detail {

/// Real vectors that span the eigenvectors of a square matrix. A complex pair gives its real and imaginary parts.
inline Matrix<double> real_eigenvectors(const Matrix<double>& a) {
  const std::optional<GeneralEigenpairs> pairs = general_eigen(a);
  Matrix<double> vectors = pairs && pairs->has_vectors() ? pairs->vectors : identity(a.rows());
  normalize_columns(vectors);
  return vectors;
}

/// The model of an order-3 tensor with these factors in two modes, and the best one in the mode that `slices` unfolds.
inline Cp with_best_factor(const Workers& workers, const Matrix<double>& slices, Index mode, Factors others,
                           CpStart start) {
  Matrix<double> loadings =
      divide_by_gram(product(workers, slices, latent::khatri_rao(others[0], others[1])), product_of_grams(others));
  Cp model{normalize_columns(loadings), std::move(others), {{}, start}};
  model.factors.insert(model.factors.begin() + mode, std::move(loadings));
  return model;
}

/// Splits columns that are nearly matrices of rank one. Where two are mixtures of one pair of components and lead to
/// the same one, it is taken out of the second, which leaves the other.
inline Factors split_mixed_columns(Matrix<double> columns, const Shape& shape, Random& random) {
  const Matrix<Index> indices = all_indices(shape);
  Factors factors = split_columns(columns, indices, shape, random);
  normalize_columns(factors[1]);
  const Matrix<double> cosines = product_of_grams(factors);
  // What is left of column r, once component s is taken out of it.
  const auto without = [&](Index r, Index s) {
    const auto component = [&](Index i) { return factors[0](indices(i, 0), s) * factors[1](indices(i, 1), s); };
    const double overlap = sum_over(columns.rows(), [&](Index i) { return component(i) * columns(i, r); });
    return tabulate(columns.rows(), 1, [&](Index i, Index) { return columns(i, r) - overlap * component(i); });
  };
  for (Index r = 1; r < cosines.rows(); ++r) {
    const Index twin = arg_min(r, [&](Index s) { return -std::abs(cosines(r, s)); });
    if (std::abs(cosines(r, twin)) < 0.6) continue;
    const Matrix<double> rest = without(r, twin);
    // True components can be alike too, but then each column is already of rank one.
    if (without(r, r).norm() < 0.5 * rest.norm()) continue;
    Factors other = split_columns(rest, indices, shape, random);
    normalize_columns(other[1]);
    for (const Index side : {0, 1}) factors[side].col(r) = other[side];
  }
  return factors;
}

/// Jennrich's algorithm on a compressed tensor whose two longest modes have at least k indices.
///
/// Two mixtures of the slices across the shortest mode are A D1 B' and A D2 B', so the eigenvectors of (A D2 B')^-1 (A
/// D1 B') are the columns of B^-T. Those unmix the tensor into k matrices of rank one. Noise can turn two close
/// eigenvalues into a complex pair, whose plane is still that of the two components.
inline Cp pencil_components(const Workers& workers, const Tensor<double>& core, Index k, bool leading_slices,
                            Random& random) {
  const Shape& shape = core.shape();
  const Index across = arg_min(3, [&](Index mode) { return shape[mode]; });
  const Index a_mode = across == 0 ? 1 : 0;
  const Index b_mode = across == 2 ? 1 : 2;

  Matrix<double> unmixing = identity(k);  // of a matrix, the singular vectors
  if (shape[across] > 1) {
    const Matrix<double> mixtures = leading_slices
                                        ? tabulate(2, shape[across], [](Index i, Index j) { return i == j ? 1.0 : 0; })
                                        : random.normal_matrix(2, shape[across]);
    const Matrix<double> pencil = unfold(mode_product(workers, core.view(), mixtures, across), across);
    const auto mixture = [&](Index i) {
      return tabulate(k, k, [&](Index a, Index b) { return pencil(i, a * shape[b_mode] + b); });
    };
    unmixing = real_eigenvectors(solve(mixture(0), mixture(1)));
  }
  const Shape others{shape[std::min(a_mode, across)], shape[std::max(a_mode, across)]};
  const Matrix<double> slices = unfold(core, b_mode);
  Factors factors = split_mixed_columns(multiply(transposed_view(rows_view(slices, {0, k})), unmixing), others, random);
  return with_best_factor(workers, slices, b_mode, std::move(factors), CpStart::jennrich);
}

}  // namespace latent::detail

#pragma once

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <latent/core/random.hpp>
#include <latent/core/tensor.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/solve.hpp>
#include <latent/tensor/mode_product.hpp>
#include <latent/tensor/model.hpp>
#include <latent/tensor/split_columns.hpp>

namespace latent::detail {

/// Real vectors that span the eigenvectors of a square matrix. A complex pair gives its real and imaginary parts.
inline Matrix<double> real_eigenvectors(const Matrix<double>& a) {
  const Eigen::EigenSolver<Eigen::MatrixXd> solver(a);
  const bool solved = solver.info() == Eigen::Success && solver.pseudoEigenvectors().allFinite();
  Matrix<double> vectors =
      solved ? Matrix<double>(solver.pseudoEigenvectors()) : Matrix<double>::Identity(a.rows(), a.rows());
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
  const Matrix<double> cosines = product_of_grams(factors).cwiseAbs();
  for (Index r = 1; r < cosines.rows(); ++r) {
    Index twin = 0;
    if (cosines.row(r).head(r).maxCoeff(&twin) < 0.6) continue;
    const Vector<double> taken = latent::khatri_rao<double>(factors[0].col(twin), factors[1].col(twin));
    const Vector<double> rest = columns.col(r) - taken.dot(columns.col(r)) * taken;
    // True components can be alike too, but then each column is already of rank one.
    const Vector<double> own = latent::khatri_rao<double>(factors[0].col(r), factors[1].col(r));
    if ((columns.col(r) - own.dot(columns.col(r)) * own).norm() < 0.5 * rest.norm()) continue;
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
  const Index across = std::ranges::min_element(shape) - shape.begin();
  const Index a_mode = across == 0 ? 1 : 0;
  const Index b_mode = across == 2 ? 1 : 2;

  Matrix<double> unmixing = Matrix<double>::Identity(k, k);  // of a matrix, the singular vectors
  if (shape[across] > 1) {
    const Matrix<double> mixtures =
        leading_slices ? Matrix<double>::Identity(2, shape[across]) : random.normal_matrix(2, shape[across]);
    const Matrix<double> pencil = unfold(mode_product(workers, core.view(), mixtures, across), across);
    const auto mixture = [&](Index i) {
      return Matrix<double>::Map(pencil.row(i).data(), shape[a_mode], shape[b_mode]).topLeftCorner(k, k);
    };
    unmixing = real_eigenvectors(solve(mixture(0), mixture(1)));
  }
  const Shape others{shape[std::min(a_mode, across)], shape[std::max(a_mode, across)]};
  const Matrix<double> slices = unfold(core, b_mode);
  Factors factors = split_mixed_columns(multiply(slices.topRows(k).transpose(), unmixing), others, random);
  return with_best_factor(workers, slices, b_mode, std::move(factors), CpStart::jennrich);
}

}  // namespace latent::detail

#pragma once

#include <latent/completion/detail/model.hpp>
#include <latent/completion/detail/observations.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/top_singular_triplets.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>

namespace latent::detail {

/// A matrix with the observed pattern, plus `left` times `right` transposed. It is never formed.
struct SparsePlusLowRank {
  const Observations& pattern;
  /// In the first slicing's order.
  Vector<double> values;
  Matrix<double> left = {};
  Matrix<double> right = {};
};

inline SingularTriplets top_singular_triplets(const Workers& workers, const SparsePlusLowRank& a, Index k,
                                              double tolerance, Index max_passes) {
  const Observations& data = a.pattern;
  const Vector<double> by_column = data.reordered(a.values, 1);
  const auto times = [&](const Matrix<double>& block, bool transposed) {
    Matrix<double> image = transposed ? product(workers, data.modes[1].view(data.shape[0], by_column), block)
                                      : product(workers, data.modes[0].view(data.shape[1], a.values), block);
    if (a.left.size() > 0)
      image += product(workers, transposed ? a.right : a.left,
                       transposed_product(workers, transposed ? a.left : a.right, block));
    return image;
  };
  return top_singular_triplets(workers.quiet(), {data.shape[0], data.shape[1], times}, k, {tolerance, max_passes});
}

/// Each observed value less the model's, in the first slicing's order.
inline Vector<double> residuals_of(const Workers& workers, const Observations& data, const LowRank& model) {
  const Slicing& rows = data.modes[0];
  Vector<double> residuals(data.count());
  workers.for_blocks(rows.slices(), 64, [&](Range some) {
    for (Index i = some.begin; i < some.end; ++i) {
      for (Index e = rows.starts[i]; e < rows.starts[i + 1]; ++e)
        residuals[e] = rows.values[e] - model.predict(i, rows.others(e, 0));
    }
  });
  return residuals;
}

/// Gives both factors the same orthogonal columns' lengths, in descending order, without changing their product. That
/// is the split that a ridge likes best, and alternating would find it only slowly.
inline void balance(const Workers& workers, Matrix<double>& left, Matrix<double>& right) {
  const Eigenpairs<double> of_right = eigenpairs(gram(workers, right));
  const Vector<double> lengths = of_right.values.cwiseMax(0).cwiseSqrt();
  const Matrix<double> stretch = of_right.vectors * lengths.asDiagonal();
  const Eigenpairs<double> of_both = eigenpairs(multiply(stretch.transpose(), multiply(gram(workers, left), stretch)));
  const Vector<double> roots = of_both.values.cwiseMax(0).cwiseSqrt().cwiseSqrt();
  left =
      product(workers, left, Matrix<double>(multiply(stretch, of_both.vectors) * pseudo_inverses(roots).asDiagonal()));
  right = product(workers, right,
                  Matrix<double>(multiply(Matrix<double>(of_right.vectors * pseudo_inverses(lengths).asDiagonal()),
                                          of_both.vectors) *
                                 roots.asDiagonal()));
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <latent/linalg/detail/top_singular_triplets.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>

namespace latent::detail {

LATENT_LINKED SingularTriplets top_singular_triplets(const Workers& workers, const RectangularOperator& a, Index k,
                                                     const EigenOptions& options) {
  const auto square = [&](const Matrix<double>& block) { return a.times(a.times(block, false), true); };
  const Eigenpairs<double> top =
      top_eigenpairs<double>(workers, {a.cols, square}, std::min({k, a.rows, a.cols}), options);
  const Vector<double> values = top.values.cwiseMax(0).cwiseSqrt();
  return {a.times(top.vectors, false) * pseudo_inverses(values).asDiagonal(), values, top.vectors, top.report};
}

}  // namespace latent::detail

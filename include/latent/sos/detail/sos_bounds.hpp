#pragma once

#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/sos/detail/quartic_basis.hpp>

namespace latent::detail {

/// The matrix of the form mean <row, x>^4.
inline Matrix<double> fourth_moment_form(const QuarticBasis& basis, const DenseReader& rows) {
  return rows.mean(basis.size(), basis.size(), [&](const RowBlock& block, Matrix<double>& sum) {
    const Matrix<double> lifted = basis.lift(block.x.transpose());
    add_product(sum, 1, lifted.transpose(), lifted);
  });
}

}  // namespace latent::detail

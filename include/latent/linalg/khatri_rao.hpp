#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/checks.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>

namespace latent {

/// The column-wise Kronecker product of A (m x k) and B (n x k): its row i n + j is A's row i times B's row j.
template <Real S>
Matrix<S> khatri_rao(const Matrix<S>& a, const Matrix<S>& b) {
  if (a.cols() != b.cols()) detail::check_columns("B", b.cols(), "A", a.cols());
  return detail::khatri_rao_rows(a, b, {0, a.rows() * b.rows()});
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

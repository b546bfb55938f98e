#pragma once

#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <span>
#include <vector>

namespace latent::detail {

template <Real S>
Matrix<S> khatri_rao_rows(const Matrix<S>& a, const Matrix<S>& b, Range rows) {
  Matrix<S> product(rows.size(), a.cols());
  at_widest([&]<class Isa>() {
    for (Index row = rows.begin; row < rows.end;) {
      for (Index i = row / b.rows(), j = row % b.rows(); j < b.rows() && row < rows.end; ++j, ++row)
        set_products<Isa>(row_of(a, i), row_of(b, j), row_of(product, row - rows.begin), a.cols());
    }
  });
  return product;
}

/// One matrix for each mode of a tensor, with a column for each component.
using Factors = std::vector<Matrix<double>>;
using Modes = std::span<const Index>;

/// Of some modes' factors, the last one's index fastest. Of no modes it is a row of ones.
template <Real S>
Matrix<S> khatri_rao(const Factors& factors, Modes modes) {
  if (modes.empty()) return Matrix<S>::Ones(1, factors.front().cols());
  Matrix<S> product = factors[modes.front()].cast<S>();
  for (const Index mode : modes.subspan(1))
    product = khatri_rao_rows<S>(product, factors[mode].cast<S>(), {0, product.rows() * factors[mode].rows()});
  return product;
}

}  // namespace latent::detail

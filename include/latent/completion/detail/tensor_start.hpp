#pragma once

#include <algorithm>
#include <latent/completion/detail/observations.hpp>
#include <latent/core/detail/quantile.hpp>
#include <latent/core/sparse_tensor.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <vector>

namespace latent::detail {

/// The top eigenvectors of the Gram matrix of one mode's unfolding, without its diagonal, which with few entries would
/// drown the rest (Montanari, Sun 2018). Values are clipped, since a product of several factors has heavy tails.
inline Matrix<double> unfolding_directions(const Workers& workers, const Observations& data, Index mode, Index count) {
  const Slicing& slicing = data.modes[mode];
  const Vector<double> sizes = slicing.values.cwiseAbs();
  const double limit = quantile_of({sizes.begin(), sizes.end()}, 0.7);
  const Vector<double> values = slicing.values.cwiseMax(-limit).cwiseMin(limit);
  const DistinctRows fibres = distinct_rows(slicing.others.cast<Index>());
  const std::vector<int> columns(fibres.numbers.begin(), fibres.numbers.end());
  const SparseView<double> unfolding(slicing.slices(), fibres.rows.rows(), slicing.starts.data(), columns.data(),
                                     values.data());
  Vector<double> diagonal(slicing.slices());
  for (Index i = 0; i < diagonal.size(); ++i)
    diagonal[i] = values.segment(slicing.starts[i], slicing.entries(i).size()).squaredNorm();
  const auto apply = [&](const Matrix<double>& block) {
    return Matrix<double>(product(workers, unfolding, transposed_product(workers, unfolding, block)) -
                          diagonal.asDiagonal() * block);
  };

  return top_eigenpairs<double>(workers.quiet(), {slicing.slices(), apply}, std::min(count, slicing.slices()),
                                {0.01, 20})
      .vectors;
}

}  // namespace latent::detail

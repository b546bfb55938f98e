#pragma once

#include <latent/completion.hpp>
#include <latent/core/detail/descending.hpp>
#include <latent/core/detail/quantile.hpp>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <limits>
#include <set>

namespace latent {

/// A matrix, and a copy with NaN where it is hidden.
struct HiddenMatrix {
  Matrix<double> truth;
  Matrix<double> observed;
};

inline HiddenMatrix hide(const Matrix<double>& truth, double share_seen, Random random) {
  HiddenMatrix hidden{truth, truth};
  for (Index e = 0; e < truth.size(); ++e) {
    if (random.uniform() > share_seen) hidden.observed(e) = std::numeric_limits<double>::quiet_NaN();
  }
  return hidden;
}

inline Matrix<double> gaussian_product(Index rows, Index cols, Index rank, Random random) {
  const Matrix<double> left = random.normal_matrix(rows, rank);
  return detail::multiply(left, random.normal_matrix(rank, cols));
}

/// A 5% sample of a 500 x 500 matrix, and then more: of rank 2, two diagonal blocks; of rank 3, its largest tenth.
inline HiddenMatrix semi_random(Index rank, int seed) {
  const Matrix<double> signs = Matrix<double>::NullaryExpr(
      500, 500, [](Index i, Index j) { return (i / 125 + j / 125) % 2 == 0 ? 1.25 : 0.75; });
  HiddenMatrix hidden = hide(rank == 2 ? signs : gaussian_product(500, 500, 3, Random(seed, 7)), 0.05, Random(seed, 8));
  const Matrix<double> sizes = hidden.truth;
  const double large = detail::quantile_of({sizes.data(), sizes.data() + sizes.size()}, 0.9);
  for (Index e = 0; e < sizes.size(); ++e) {
    if (rank == 2 ? e / 500 / 250 == e % 500 / 250 : sizes(e) > large) hidden.observed(e) = hidden.truth(e);
  }
  return hidden;
}

template <Real S>
double completion_error(const CompletedMatrix<S>& model, const Matrix<double>& truth) {
  const Matrix<double> all =
      Matrix<double>::NullaryExpr(truth.rows(), truth.cols(), [&](Index i, Index j) { return model.predict(i, j); });
  return (all - truth).norm() / truth.norm();
}

/// Some entries of a tensor of rank 3, whose factors are Gaussian about a mean.
struct SampledTensor {
  SampledTensor(Index side, Index order, Index entries, double mean, int seed, double noise = 0) {
    Random random(seed, 9);
    for (Index mode = 0; mode < order; ++mode) truth.factors.emplace_back(random.normal_matrix(side, 3).array() + mean);
    std::set<std::vector<Index>> places;
    for (std::vector<Index> place(order); std::ssize(places) < entries; places.insert(place)) {
      for (Index& index : place) index = random.below(side);
    }
    Matrix<Index> indices(entries, order);
    Vector<double> values(entries);
    for (Index e = 0; const std::vector<Index>& place : places) {
      RowVector<double> terms = RowVector<double>::Ones(3);
      for (Index mode = 0; mode < order; ++mode)
        terms.array() *= truth.factors[mode].row(indices(e, mode) = place[mode]).array();
      values[e++] = terms.sum() + noise * random.normal();
    }
    observed = {Shape(order, side), indices, values};
  }

  /// Over the whole tensor.
  [[nodiscard]] double error(const CpModel<double>& model) const {
    const auto dot = [](const CpModel<double>& a, const CpModel<double>& b) {
      Matrix<double> terms = detail::multiply(a.weights, b.weights.transpose());
      for (std::size_t mode = 0; mode < a.factors.size(); ++mode)
        terms.array() *= detail::multiply(a.factors[mode].transpose(), b.factors[mode]).array();
      return terms.sum();
    };
    return std::sqrt(std::abs(1 + (dot(model, model) - 2 * dot(model, truth)) / dot(truth, truth)));
  }

  CpModel<double> truth{Vector<double>::Ones(3)};
  SparseTensor<double> observed;
};

}  // namespace latent

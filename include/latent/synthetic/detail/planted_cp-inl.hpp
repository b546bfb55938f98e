#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/khatri_rao.hpp>
#include <latent/linalg/orthonormalize.hpp>
#include <latent/synthetic/planted_cp.hpp>
#include <vector>

namespace latent {

namespace detail {

inline Matrix<double> planted_factor(const Workers& workers, Index size, const PlantedCpOptions& options,
                                     Random& random) {
  Matrix<double> factor = random.normal_matrix(size, options.rank);
  if (options.cosine) {
    check_between("rank", options.rank, 1, size, "the size of a mode, when the cosine is set");
    // Orthonormal columns, times the square root of (1 - cosine) I + cosine 1 1'.
    const auto k = static_cast<double>(options.rank);
    const double own = std::sqrt(1 - *options.cosine);
    const Matrix<double> q = orthonormalize(workers, factor);
    factor = (own * q).colwise() + (std::sqrt(1 + (k - 1) * *options.cosine) - own) / k * q.rowwise().sum();
  }
  if (options.nonnegative) factor = factor.cwiseAbs();
  normalize_columns(factor);
  return factor;
}

/// Replaces each entry by the mean of those whose indices are permutations of its own.
inline void symmetrize(Tensor<double>& t) {
  std::vector<Index> sorted_place(t.size());
  Vector<double> sums = Vector<double>::Zero(t.size());
  Vector<double> counts = sums;
  for (Index place = 0; place < t.size(); ++place) {
    Shape index = index_at(t.shape(), place);
    std::ranges::sort(index);
    for (const Index i : index) sorted_place[place] = sorted_place[place] * t.shape()[0] + i;
    sums[sorted_place[place]] += t.data()[place];
    ++counts[sorted_place[place]];
  }
  for (Index place = 0; place < t.size(); ++place)
    t.data()[place] = sums[sorted_place[place]] / counts[sorted_place[place]];
}

}  // namespace detail

template <Real S>
PlantedCp<S> planted_cp(const PlantedCpOptions& options) {
  const Workers workers({.threads = 1});
  const Shape& shape = options.shape;
  require(shape.size() >= 2 && detail::dense_size(shape) > 0 &&
              (!options.symmetric || std::ranges::min(shape) == std::ranges::max(shape)),
          "the shape is ", shape_text(shape), ", but must have two modes or more, none empty, and equal if symmetric");
  detail::check_at_least("rank", options.rank, Index{1});
  detail::check_share("cosine", options.cosine.value_or(0));
  detail::check_at_least("weight_ratio", options.weight_ratio, 1.0);
  detail::check_at_least("noise", options.noise, 0.0);

  Random random(options.seed, 1);  // not the stream that a fit with this seed starts from
  detail::Factors factors;
  for (const Index size : shape) {
    factors.push_back(options.symmetric && !factors.empty() ? factors[0]
                                                            : detail::planted_factor(workers, size, options, random));
  }
  const Vector<double> weights = Eigen::ArrayXd::LinSpaced(options.rank, std::log(options.weight_ratio), 0).exp();
  Matrix<double> rows = weights.transpose();
  for (Index mode = 0; mode + 1 < std::ssize(shape); ++mode) rows = khatri_rao(rows, factors[mode]);
  Tensor<double> t(shape, detail::multiply(rows, factors.back().transpose()));
  if (options.noise > 0) {
    Tensor<double> noise(shape, random.normal_matrix(t.size(), 1));
    if (options.symmetric) detail::symmetrize(noise);
    t.values() += options.noise * t.values().norm() / noise.values().norm() * noise.values();
  }
  PlantedCp<S> planted{Tensor<S>::copy_of(t.view()), weights.cast<S>()};
  for (const Matrix<double>& factor : factors) planted.factors.emplace_back(factor.cast<S>());
  return planted;
}
LATENT_INSTANTIATE(planted_cp);

}  // namespace latent

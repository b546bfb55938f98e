#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/run.hpp>
#include <latent/core/tensor.hpp>

namespace latent {

/// The weighted mean, central moments and cumulants of rows, up to order 2, 3 or 4. Moments divide by the total weight.
///
/// It keeps the one tensor E[(1, x - mean)^order], which holds all lower orders. Moving its centre is a linear map on
/// each mode, so accumulators merge exactly, and no sum is ever taken about a far point. A row costs about d^order / 4
/// operations at order 4, and (d + 1)^order must not exceed 2^24.
class MomentAccumulator {
 public:
  LATENT_LINKED explicit MomentAccumulator(Index dimension, Index order = 4);

  /// Adds rows (n x d). Empty weights are all 1.
  template <DenseData Data>
  void add(const Data& x, const Vector<double>& weights = {}, const Run& run = {}) {
    add_rows(detail::DenseSource(x), weights, run);
  }

  /// Adds the rows that another has seen.
  LATENT_LINKED void merge(const MomentAccumulator& other);

  [[nodiscard]] Index dimension() const { return mean_.size(); }
  [[nodiscard]] Index order() const { return moment_.order(); }
  [[nodiscard]] double weight() const { return weight_; }
  /// Like the moments, it is zero before any row.
  [[nodiscard]] const RowVector<double>& mean() const { return mean_; }
  [[nodiscard]] LATENT_LINKED Matrix<double> covariance() const;

  /// E[(x - mean)^p].
  [[nodiscard]] LATENT_LINKED Tensor<double> central_moment(Index p) const;

  /// E[x^p].
  [[nodiscard]] LATENT_LINKED Tensor<double> raw_moment(Index p) const;

  [[nodiscard]] LATENT_LINKED Tensor<double> cumulant(Index p) const;

 private:
  LATENT_LINKED void add_rows(const detail::DenseSource& x, const Vector<double>& weights, const Run& run);

  /// The tensor of (1, z + shift), from that of (1, z).
  LATENT_LINKED static Tensor<double> shifted(Tensor<double> t, const RowVector<double>& shift);

  [[nodiscard]] LATENT_LINKED Tensor<double> part_of(const Tensor<double>& whole, Index p) const;

  LATENT_LINKED void absorb(double weight, const RowVector<double>& mean, Tensor<double> moment);

  double weight_ = 0;
  RowVector<double> mean_;
  Tensor<double> moment_;
};

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/moments/detail/accumulator-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

#pragma once

#include <cmath>
#include <latent/core/checks.hpp>
#include <latent/core/row_passes.hpp>
#include <latent/core/tensor.hpp>
#include <latent/moments/sample_moments.hpp>

namespace latent {

/// The weighted mean, central moments and cumulants of rows, up to order 2, 3 or 4. Moments divide by the total weight.
///
/// It keeps the one tensor E[(1, x - mean)^order], which holds all lower orders. Moving its centre is a linear map on
/// each mode, so accumulators merge exactly, and no sum is ever taken about a far point. A row costs about d^order / 4
/// operations at order 4, and (d + 1)^order must not exceed 2^24.
class MomentAccumulator {
 public:
  explicit MomentAccumulator(Index dimension, Index order = 4) {
    detail::check_between("order", order, 2, 4, "the highest that is kept");
    const auto most =
        static_cast<Index>(std::lround(std::pow(detail::max_moment_entries, 1.0 / static_cast<double>(order)))) - 1;
    detail::check_between("dimension", dimension, 1, most, "the limit at this order");
    mean_.setZero(dimension);
    moment_ = Tensor<double>(Shape(order, dimension + 1));
  }

  /// Adds rows (n x d). Empty weights are all 1.
  template <DenseData Data>
  void add(const Data& x, const Vector<double>& weights = {}, const Run& run = {}) {
    detail::with_workers(team_of(x), run, [&](const Workers& workers) {
      detail::RowPasses rows(workers, x, weights);
      detail::check_columns("X", rows.cols(), "the accumulator", dimension());
      if (rows.total_weight() == 0) return;
      rows.centre();
      absorb(rows.total_weight(), rows.origin(),
             detail::sample_moment(rows, detail::with_ones_on_top, dimension() + 1, order()));
    });
  }

  /// Adds the rows that another has seen.
  void merge(const MomentAccumulator& other) {
    detail::require(other.moment_.shape() == moment_.shape(),
                    "the accumulators differ in dimension or order, but must not");
    if (other.weight_ > 0) absorb(other.weight_, other.mean_, other.moment_);
  }

  [[nodiscard]] Index dimension() const { return mean_.size(); }
  [[nodiscard]] Index order() const { return moment_.order(); }
  [[nodiscard]] double weight() const { return weight_; }
  /// Like the moments, it is zero before any row.
  [[nodiscard]] const RowVector<double>& mean() const { return mean_; }
  [[nodiscard]] Matrix<double> covariance() const { return detail::as_square(central_moment(2)); }

  /// E[(x - mean)^p].
  [[nodiscard]] Tensor<double> central_moment(Index p) const { return part_of(moment_, p); }

  /// E[x^p].
  [[nodiscard]] Tensor<double> raw_moment(Index p) const { return part_of(shifted(moment_, mean_), p); }

  [[nodiscard]] Tensor<double> cumulant(Index p) const {
    if (p == 1) return raw_moment(1);
    Tensor<double> t = central_moment(p);
    if (p == 4) detail::subtract_gaussian_part(covariance(), t);
    return t;
  }

 private:
  /// The tensor of (1, z + shift), from that of (1, z).
  static Tensor<double> shifted(Tensor<double> t, const RowVector<double>& shift) {
    const Index size = shift.size() + 1;
    for (Index stride = 1; stride < t.size(); stride *= size) {
      for (Index first = 0; first < t.size(); first += size * stride) {
        for (Index i = 1; i < size; ++i)
          detail::add_scaled(shift[i - 1], t.data() + first, t.data() + first + i * stride, stride);
      }
    }
    return t;
  }

  [[nodiscard]] Tensor<double> part_of(const Tensor<double>& whole, Index p) const {
    detail::check_between("the order", p, 1, order(), "the accumulator's");
    const Index d = dimension();
    Tensor<double> part(Shape(p, d));
    for (Index place = 0; place < part.size(); ++place) {
      Index from = 0;
      for (Index mode = 0, rest = place, stride = 1; mode < p; ++mode, rest /= d, stride *= d + 1)
        from += (rest % d + 1) * stride;
      part.data()[place] = whole.data()[from];
    }
    return part;
  }

  void absorb(double weight, const RowVector<double>& mean, Tensor<double> moment) {
    const double share = weight / (weight_ + weight);
    const RowVector<double> centre = detail::tabulate(
        mean.size(), [&](Index j) { return weight_ == 0 ? mean[j] : mean_[j] + share * (mean[j] - mean_[j]); });
    moment = shifted(std::move(moment), mean - centre);
    moment_ = shifted(std::move(moment_), mean_ - centre);
    detail::set_scaled(weight_ / (weight_ + weight), moment_.data(), moment_.data(), moment_.size());
    detail::add_scaled(share, moment.data(), moment_.data(), moment_.size());
    mean_ = centre;
    weight_ += weight;
  }

  double weight_ = 0;
  RowVector<double> mean_;
  Tensor<double> moment_;
};

}  // namespace latent

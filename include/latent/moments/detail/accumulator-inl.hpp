#pragma once

#include <cmath>
#include <latent/core/detail/checks.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/moments/accumulator.hpp>
#include <latent/moments/detail/sample_moments.hpp>
#include <utility>

namespace latent {

LATENT_LINKED MomentAccumulator::MomentAccumulator(Index dimension, Index order) {
  detail::check_between("order", order, 2, 4, "the highest that is kept");
  const auto most =
      static_cast<Index>(std::lround(std::pow(detail::max_moment_entries, 1.0 / static_cast<double>(order)))) - 1;
  detail::check_between("dimension", dimension, 1, most, "the limit at this order");
  mean_.setZero(dimension);
  moment_ = Tensor<double>(Shape(order, dimension + 1));
}

LATENT_LINKED void MomentAccumulator::merge(const MomentAccumulator& other) {
  require(other.moment_.shape() == moment_.shape(), "the accumulators differ in dimension or order, but must not");
  if (other.weight_ > 0) absorb(other.weight_, other.mean_, other.moment_);
}

LATENT_LINKED Matrix<double> MomentAccumulator::covariance() const { return detail::as_square(central_moment(2)); }

LATENT_LINKED Tensor<double> MomentAccumulator::central_moment(Index p) const { return part_of(moment_, p); }

LATENT_LINKED Tensor<double> MomentAccumulator::raw_moment(Index p) const {
  return part_of(shifted(moment_, mean_), p);
}

LATENT_LINKED Tensor<double> MomentAccumulator::cumulant(Index p) const {
  if (p == 1) return raw_moment(1);
  Tensor<double> t = central_moment(p);
  if (p == 4) detail::subtract_gaussian_part(covariance(), t);
  return t;
}

LATENT_LINKED void MomentAccumulator::add_rows(const detail::DenseSource& x, const Vector<double>& weights,
                                               const Run& run) {
  detail::with_workers(x.team(), run, [&](const Workers& workers) {
    detail::DenseReader rows(workers, x, weights);
    detail::check_columns("X", rows.cols(), "the accumulator", dimension());
    if (rows.total_weight() == 0) return;
    rows.centre();
    absorb(rows.total_weight(), rows.origin(),
           detail::sample_moment(rows, detail::with_ones_on_top, dimension() + 1, order()));
  });
}

LATENT_LINKED Tensor<double> MomentAccumulator::shifted(Tensor<double> t, const RowVector<double>& shift) {
  const Index size = shift.size() + 1;
  for (Index stride = 1; stride < t.size(); stride *= size) {
    for (Index first = 0; first < t.size(); first += size * stride) {
      for (Index i = 1; i < size; ++i)
        detail::add_scaled(shift[i - 1], t.data() + first, t.data() + first + i * stride, stride);
    }
  }
  return t;
}

LATENT_LINKED Tensor<double> MomentAccumulator::part_of(const Tensor<double>& whole, Index p) const {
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

LATENT_LINKED void MomentAccumulator::absorb(double weight, const RowVector<double>& mean, Tensor<double> moment) {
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

}  // namespace latent

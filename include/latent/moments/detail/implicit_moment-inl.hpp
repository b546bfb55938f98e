#pragma once

#include <latent/core/detail/checks.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/detail/spare_matrices.hpp>
#include <latent/moments/implicit_moment.hpp>
#include <utility>

namespace latent {

namespace detail {

/// E[(y . u)^(order - 1) y] for each column u, where y = W' x. One pass.
inline Matrix<double> apply_moment(const DenseReader& rows, const Matrix<double>& map, Index order,
                                   const Matrix<double>& u) {
  const Matrix<double> directions = multiply(map, u).transpose();
  const Matrix<double> sums = rows.mean(rows.cols(), u.cols(), [&](const RowBlock& block, Matrix<double>& sum) {
    Matrix<double> along = multiply(directions, block.x);
    Matrix<double> powers = scaled_columns(scratch_copy(along), block.weights);
    for (Index power = 2; power < order; ++power) multiply_entries(powers, along);
    add_product(sum, 1, block.x, powers.transpose());
    recycle(along, powers);
  });
  return multiply(map.transpose(), sums);
}

}  // namespace detail

LATENT_LINKED ImplicitMoment::ImplicitMoment(const detail::DenseSource& x, Matrix<double> map,
                                             const ImplicitMomentOptions& options)
    : run_(options.run), rows_(Workers(options.run), x, options.weights), map_(std::move(map)), order_(options.order) {
  const Workers workers(run_);
  rows_ = rows_.on(workers);
  detail::check_between("order", order_, 3, 4, "the highest that is offered");
  detail::check_not_empty("W", map_);
  detail::check_columns("X", rows_.cols(), "the rows of W", map_.rows());
  detail::check_entries(workers, "W", map_, detail::Sign::any);
  rows_.centre();
  if (options.kind == MomentKind::raw) rows_.set_origin(RowVector<double>::Zero(rows_.cols()));
  if (options.kind == MomentKind::cumulant && order_ == 4) {
    covariance_ = detail::apply_moment(rows_, map_, 2, Matrix<double>::Identity(dimension(), dimension()));
  }
}

LATENT_LINKED Matrix<double> ImplicitMoment::apply(const Matrix<double>& u) const {
  const Workers workers(run_);
  require(u.rows() == dimension(), "the block has ", u.rows(), " rows, but must have ", dimension());
  Matrix<double> image = detail::apply_moment(rows_.on(workers), map_, order_, u);
  if (covariance_.size() == 0) return image;
  const Matrix<double> spread = detail::multiply(covariance_, u);
  return image - detail::scaled_columns(spread, Vector<double>(3 * detail::column_dots(spread, u)));
}

}  // namespace latent

#pragma once

#include <cstdint>
#include <latent/core/checks.hpp>
#include <latent/core/row_passes.hpp>
#include <latent/linalg/khatri_rao.hpp>
#include <latent/moments/sample_moments.hpp>

namespace latent {

enum class MomentKind : std::uint8_t { raw, central, cumulant };

struct ImplicitMomentOptions {
  /// 3 or 4.
  Index order = 3;
  MomentKind kind = MomentKind::raw;
  /// One for each row. If empty, all are 1.
  Vector<double> weights = {};
  Run run = {};
};

namespace detail {

/// E[(y . u)^(order - 1) y] for each column u, where y = W' x. One pass.
inline Matrix<double> apply_moment(const RowPasses& rows, const Matrix<double>& map, Index order,
                                   const Matrix<double>& u) {
  const Matrix<double> directions = multiply(map, u).transpose();
  const Matrix<double> sums = rows.mean(rows.cols(), u.cols(), [&](const RowBlock& block, Matrix<double>& sum) {
    const Matrix<double> along = multiply(directions, block.x);
    Matrix<double> powers = scaled_columns(along, block.weights);
    for (Index power = 2; power < order; ++power) multiply_entries(powers, along);
    add_product(sum, 1, block.x, powers.transpose());
  });
  return multiply(map.transpose(), sums);
}

}  // namespace detail

/// A third or fourth moment of the rows of X W that is never formed: an implicit tensor for `tensor_power`.
///
/// W is d x k, such as a whitening's map. Applying it to b columns is one pass of 4 d b operations a row. X must
/// outlive it.
class ImplicitMoment {
 public:
  using Scalar = double;

  template <LocalDenseData Data, DenseInput Map>
  ImplicitMoment(const Data& x, const Map& map, const ImplicitMomentOptions& options = {})
      : run_(options.run),
        rows_(Workers(options.run), x, options.weights),
        map_(map.matrix().template cast<double>()),
        order_(options.order) {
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

  [[nodiscard]] Index dimension() const { return map_.cols(); }
  [[nodiscard]] Index order() const { return order_; }

  /// The columns T(I, u, ..., u).
  [[nodiscard]] Matrix<double> apply(const Matrix<double>& u) const {
    const Workers workers(run_);
    detail::require(u.rows() == dimension(), "the block has ", u.rows(), " rows, but must have ", dimension());
    Matrix<double> image = detail::apply_moment(rows_.on(workers), map_, order_, u);
    if (covariance_.size() == 0) return image;
    const Matrix<double> spread = detail::multiply(covariance_, u);
    return image - detail::scaled_columns(spread, Vector<double>(3 * detail::column_dots(spread, u)));
  }

 private:
  Run run_;
  detail::RowPasses rows_;  // rebound to each call's workers
  Matrix<double> map_;
  Index order_;
  Matrix<double> covariance_;  // only for a fourth cumulant
};

}  // namespace latent

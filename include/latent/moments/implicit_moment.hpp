#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/linalg/detail/dense_reader.hpp>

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

/// A third or fourth moment of the rows of X W that is never formed: an implicit tensor for `tensor_power`.
///
/// W is d x k, such as a whitening's map. Applying it to b columns is one pass of 4 d b operations a row. X must
/// outlive it.
class ImplicitMoment {
 public:
  using Scalar = double;

  template <LocalDenseData Data, DenseInput Map>
  ImplicitMoment(const Data& x, const Map& map, const ImplicitMomentOptions& options = {})
      : ImplicitMoment(detail::DenseSource(x), map.matrix().template cast<double>(), options) {}

  [[nodiscard]] Index dimension() const { return map_.cols(); }
  [[nodiscard]] Index order() const { return order_; }

  /// The columns T(I, u, ..., u).
  [[nodiscard]] LATENT_LINKED Matrix<double> apply(const Matrix<double>& u) const;

 private:
  LATENT_LINKED ImplicitMoment(const detail::DenseSource& x, Matrix<double> map, const ImplicitMomentOptions& options);

  Run run_;
  detail::DenseReader rows_;  // rebound to each call's workers
  Matrix<double> map_;
  Index order_;
  Matrix<double> covariance_;  // only for a fourth cumulant
};

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/moments/detail/implicit_moment-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>

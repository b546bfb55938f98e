#pragma once

#include <algorithm>
#include <functional>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/tensor/detail/checks.hpp>
#include <latent/tensor/detail/compress.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/mttkrp.hpp>
#include <latent/tensor/mttkrp.hpp>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace latent::detail {

/// Calls visit(mode, index) for the entry at this place of a dense tensor.
template <std::invocable<Index, Index> Visit>
void for_each_subscript(const Shape& shape, Index place, const Visit& visit) {
  for (Index mode = std::ssize(shape) - 1; mode >= 0; place /= shape[mode--]) visit(mode, place % shape[mode]);
}

/// What is known of a tensor without reading it again.
struct TensorFacts {
  Shape shape = {};
  /// Over the observed entries.
  double squared_norm = 0;
  double observed_entries = 0;
  /// Of the arithmetic that reads it.
  double epsilon = 0;

  /// How closely |T - model|^2 / |T|^2 follows from sums of products.
  [[nodiscard]] double loss_rounding() const { return epsilon > 1e-10 ? 2 * epsilon : 32 * epsilon; }
};

/// The tensor that a CP model is fitted to. The algorithms see only this, so they compile once for all kinds of input.
class CpTarget : public TensorFacts {
 public:
  using Update = std::function<void(Index mode, const Matrix<double>& mttkrp)>;

  CpTarget(const Workers& call_workers, TensorFacts facts) : TensorFacts(std::move(facts)), workers(call_workers) {}
  CpTarget(const CpTarget&) = delete;
  CpTarget& operator=(const CpTarget&) = delete;
  virtual ~CpTarget() = default;

  [[nodiscard]] virtual Matrix<double> mttkrp(const Factors& factors, Index mode) const = 0;

  /// Calls `update` once for each mode, which may change that mode's factor.
  virtual void sweep(const Factors& factors, const Update& update) const {
    for (Index mode = 0; mode < std::ssize(shape); ++mode) update(mode, mttkrp(factors, mode));
  }

  /// The k x k Gram matrix of the least-squares problem for each row of a factor, as a row of k^2. One row serves all
  /// unless entries are missing.
  [[nodiscard]] virtual Matrix<double> row_grams(const Factors& factors, Index mode) const {
    const Matrix<double> g = product_of_grams(factors, mode);
    return Matrix<double>::Map(g.data(), 1, g.size());
  }

  /// |T - model|^2, as accurately as this kind of tensor allows.
  [[nodiscard]] virtual double squared_error(const Cp& model) const = 0;

  [[nodiscard]] virtual Compression compress(const Groups& groups, Index width) const = 0;

  /// The tensor with its missing entries taken from the model; null if none is missing.
  [[nodiscard]] virtual std::unique_ptr<CpTarget> completed(const Cp& /*model*/) const { return nullptr; }

  /// All the entries, with NaN for the missing ones; none if it is sparse.
  [[nodiscard]] virtual std::optional<Tensor<double>> entries() const { return std::nullopt; }

  [[nodiscard]] bool has_missing() const { return observed_entries < volume(shape); }

  const Workers& workers;
};

template <Real S>
class DenseTarget : public CpTarget {
 public:
  DenseTarget(const Workers& call_workers, const TensorView<S>& t)
      : CpTarget(call_workers, {t.shape(), checked_squared_norm(call_workers, t), volume(t.shape()),
                                std::numeric_limits<S>::epsilon()}),
        t_(t),
        halves_(t) {}

  /// Keeps the tensor. Moving it leaves its entries where they are.
  DenseTarget(const Workers& call_workers, Tensor<S> t) : DenseTarget(call_workers, t.view()) { owned_ = std::move(t); }

  [[nodiscard]] const TensorView<S>& view() const { return t_; }

  [[nodiscard]] Matrix<double> mttkrp(const Factors& factors, Index mode) const override {
    return halves_.mttkrp(workers, factors, mode);
  }

  void sweep(const Factors& factors, const Update& update) const override {
    for (const Index half : {0, 1}) {
      const Matrix<S> partial = halves_.contract_to(workers, half, factors);
      for (const Index mode : halves_.modes(half)) update(mode, halves_.finish(workers, partial, half, factors, mode));
    }
  }

  [[nodiscard]] double squared_error(const Cp& model) const override {
    return sum_over_entries(workers, model, halves_, [&](Index first, const Matrix<double>& fitted) {
      return (Matrix<S>::Map(t_.data() + first, fitted.rows(), fitted.cols()).template cast<double>() - fitted)
          .squaredNorm();
    });
  }

  [[nodiscard]] Compression compress(const Groups& groups, Index width) const override {
    return detail::compress(workers, t_, groups, width);
  }

  [[nodiscard]] std::optional<Tensor<double>> entries() const override { return Tensor<double>::copy_of(t_); }

 private:
  TensorView<S> t_;
  Halves<S> halves_;
  Tensor<S> owned_;
};

template <Real S>
class SparseTarget : public CpTarget {
 public:
  SparseTarget(const Workers& call_workers, const SparseTensor<S>& t)
      : CpTarget(call_workers, {t.shape(), t.values().template cast<double>().squaredNorm(), volume(t.shape()),
                                std::numeric_limits<double>::epsilon()}),
        t_(t) {
    check_magnitude<S>(squared_norm, t.values().isZero(0));
    for (Index mode = 0; mode < t.order(); ++mode) slices_.emplace_back(t, mode);
  }

  [[nodiscard]] Matrix<double> mttkrp(const Factors& factors, Index mode) const override {
    return slices_[mode].mttkrp(workers, factors);
  }

  /// The zeros cannot be visited, so this expands the square, and resolves no less than 1e-8 of |T|.
  [[nodiscard]] double squared_error(const Cp& model) const override {
    const double overlap = column_dots(mttkrp(model.factors, 0), model.factors[0]).dot(model.weights);
    const double fitted = term_overlaps(model).sum();
    return std::max(0.0, squared_norm - 2 * overlap + fitted);
  }

  [[nodiscard]] Compression compress(const Groups& groups, Index width) const override {
    return detail::compress(workers, t_, groups, width);
  }

 protected:
  const SparseTensor<S>& t_;
  std::vector<Slices<S>> slices_;
};

}  // namespace latent::detail

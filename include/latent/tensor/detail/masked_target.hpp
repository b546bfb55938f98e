#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/mttkrp.hpp>
#include <latent/tensor/detail/target.hpp>
#include <latent/tensor/missing.hpp>
#include <latent/tensor/reconstruct.hpp>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace latent::detail {

/// A dense tensor that holds zeros where entries are missing, beside one that holds ones where they are not.
template <Real S>
class MaskedTarget : public DenseTarget<S> {
 public:
  MaskedTarget(const Workers& call_workers, Tensor<S> values, Tensor<S> mask)
      : DenseTarget<S>(call_workers, std::move(values)), mask_(std::move(mask)), halves_(mask_.view()) {
    this->observed_entries = mask_.values().template cast<double>().sum();
  }

  /// Entry (r, s) of every row's Gram matrix is an MTTKRP of the mask with the products of columns r and s.
  [[nodiscard]] Matrix<double> row_grams(const Factors& factors, Index mode) const override {
    constexpr Index batch = 48;
    const Index k = factors[0].cols();
    std::vector<std::pair<Index, Index>> pairs;
    for (Index r = 0; r < k; ++r) {
      for (Index s = 0; s <= r; ++s) pairs.emplace_back(r, s);
    }
    Matrix<double> grams(this->shape[mode], k * k);
    for (Index first = 0; first < std::ssize(pairs); first += batch) {
      const Index count = std::min<Index>(batch, std::ssize(pairs) - first);
      Factors products;
      for (const Matrix<double>& factor : factors) {
        products.push_back(tabulate(factor.rows(), count, [&](Index i, Index p) {
          return factor(i, pairs[first + p].first) * factor(i, pairs[first + p].second);
        }));
      }
      const Matrix<double> sums = halves_.mttkrp(this->workers, products, mode);
      for (Index p = 0; p < count; ++p) {
        const auto [r, s] = pairs[first + p];
        for (Index i = 0; i < sums.rows(); ++i) grams(i, r * k + s) = grams(i, s * k + r) = sums(i, p);
      }
    }
    return grams;
  }

  [[nodiscard]] double squared_error(const Cp& model) const override {
    return sum_over_entries(this->workers, model, halves_, [&](Index first, const Matrix<double>& fitted) {
      const S* const values = this->view().data() + first;
      return sum_over(fitted.size(),
                      [&](Index i) { return squared(values[i] - fitted.data()[i] * mask_.data()[first + i]); });
    });
  }

  [[nodiscard]] std::unique_ptr<CpTarget> completed(const Cp& model) const override {
    Tensor<S> filled = reconstruct(cast_model<S>(model), this->workers.run());
    for (Index i = 0; i < filled.size(); ++i) {
      if (mask_.data()[i] > 0) filled.data()[i] = this->view().data()[i];
    }
    return std::make_unique<DenseTarget<S>>(this->workers, std::move(filled));
  }

  [[nodiscard]] std::optional<Tensor<double>> entries() const override {
    Tensor<double> all = Tensor<double>::copy_of(this->view());
    for (Index i = 0; i < all.size(); ++i) {
      if (mask_.data()[i] == 0) all.data()[i] = std::numeric_limits<double>::quiet_NaN();
    }
    return all;
  }

 private:
  Tensor<S> mask_;
  Halves<S> halves_;
};

template <Real S>
std::unique_ptr<CpTarget> masked_target(const Workers& workers, Tensor<S> values, const Missing& missing) {
  if (missing.has_mask() && missing.observed.shape() != values.shape()) {
    reject("the mask is ", shape_text(missing.observed.shape()), ", but must be ", shape_text(values.shape()),
           ", like T");
  }
  Tensor<S> mask = missing.has_mask() ? Tensor<S>::copy_of(missing.observed)
                                      : Tensor<S>(values.shape(), Matrix<S>::Ones(values.size(), 1));
  for (Index place = 0; place < values.size(); ++place) {
    if (missing.nan && std::isnan(values.data()[place])) mask.data()[place] = 0;
    if (mask.data()[place] == 0) values.data()[place] = 0;
  }
  require(!mask.values().isZero(0), "every entry of T is missing, but some must be observed");
  if (mask.values().minCoeff() > 0) return std::make_unique<DenseTarget<S>>(workers, std::move(values));
  return std::make_unique<MaskedTarget<S>>(workers, std::move(values), std::move(mask));
}

}  // namespace latent::detail

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/core/tensor.hpp>
#include <latent/tensor/mode_product.hpp>
#include <latent/tensor/model.hpp>

namespace latent {

/// Which entries of a dense tensor were not observed. By default all were.
struct Missing {
  /// NaN marks a missing entry. Otherwise it is an error.
  bool nan = false;
  /// Of T's shape, and true where an entry was observed. T may hold anything elsewhere.
  TensorView<bool> observed = {};
  LATENT_FIELDS(nan, observed);

  [[nodiscard]] bool has_mask() const { return observed.order() > 0; }
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

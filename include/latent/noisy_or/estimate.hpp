#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/noisy_or/model.hpp>

namespace latent {

/// From findings alone, `residual` is the most that two findings' dependence differs from the network's, in standard
/// errors. From logs, it is the last step's largest change of a parameter.
template <Real S>
struct NoisyOrFit {
  NoisyOr<S> network = {};
  Report report = {};
  LATENT_FIELDS(network, report);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

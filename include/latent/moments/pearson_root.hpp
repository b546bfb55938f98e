#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <array>
#include <latent/core/fields.hpp>

namespace latent {

/// Two Gaussians on a line, the lower mean first.
struct PearsonRoot {
  std::array<double, 2> weights = {};
  std::array<double, 2> means = {};
  std::array<double, 2> deviations = {};
  /// How far its sixth cumulant is from the sample's, in units of the sample's variance cubed.
  double sixth_moment_error = 0;
  LATENT_FIELDS(weights, means, deviations, sixth_moment_error);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

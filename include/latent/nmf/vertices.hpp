#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <vector>

namespace latent {

/// The corners of a cloud of rows, in the order in which they were found.
template <Real S>
struct Vertices {
  /// k x d: the anchor rows, or with smoothing the means of the rows around them.
  Matrix<S> vertices = {};
  /// k different row numbers.
  std::vector<Index> anchors = {};
  /// `iterations` counts the true vertices, and is below k when the status is `assumption_violated`. `residual` is the
  /// last one's distance from what the earlier ones explain, relative to the first one's length.
  Report report = {};
  LATENT_FIELDS(vertices, anchors, report);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <vector>

namespace latent {

/// `residual` is the worst layer's share of errors.
struct LayeredReport : Report {
  /// For each layer, the units below it that it gets wrong, over those that are on.
  std::vector<double> errors = {};
  LATENT_FIELDS_AFTER(Report, errors);
};

/// Layers of binary units, each on if the weights from the active units above it add up to more than 0.
struct LayeredNet {
  /// weights[l] has a row for each unit of hidden layer l and a column for each unit below it, so the columns of
  /// weights[0] are the data's. Entries are 1 or -1.
  std::vector<SparseMatrix<double>> weights = {};
  /// The share of the rows in which each unit of the top layer is on.
  Vector<double> rates = {};
  LayeredReport report = {};
  LATENT_MODEL(layered_net, weights, rates, report);
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>

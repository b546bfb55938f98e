#pragma once

#include <cmath>
#include <latent/linalg/detail/bit_columns.hpp>
#include <vector>

namespace latent::detail {

/// A layer's activity: for each unit, the rows in which it is on.
struct Activity {
  Index rows = 0;
  std::vector<RowSet> units = {};

  [[nodiscard]] Index size() const { return std::ssize(units); }
};

struct Wire {
  int unit = 0;
  int sign = 1;

  bool operator==(const Wire&) const = default;
};

/// For each unit of one layer, its wires to the other.
using Wires = std::vector<std::vector<Wire>>;

struct Layer {
  Wires children = {};
  Activity activity = {};
  double error = 1;
};

inline Wires reversed(const Wires& wiring, Index other_units) {
  Wires result(other_units);
  for (int u = 0; u < std::ssize(wiring); ++u) {
    for (const auto [v, sign] : wiring[u]) result[v].push_back({u, sign});
  }
  return result;
}

inline SparseMatrix<double> as_weights(const Wires& children, Index below) {
  SparseMatrix<double> weights(std::ssize(children), below);
  for (Index u = 0; u < weights.rows(); ++u) {
    weights.startVec(u);
    for (const auto [v, sign] : children[u]) weights.insertBack(u, v) = sign;
  }
  weights.finalize();
  return weights;
}

inline Wires as_wiring(const SparseMatrix<double>& weights) {
  Wires children(weights.rows());
  for (Index u = 0; u < weights.rows(); ++u) {
    for (SparseMatrix<double>::InnerIterator entry(weights, u); entry; ++entry) {
      if (std::abs(entry.value()) != 1) reject("a weight is ", entry.value(), ", but must be 1 or -1");
      children[u].push_back({static_cast<int>(entry.col()), static_cast<int>(entry.value())});
    }
  }
  return children;
}

/// A row for each row of the data, with a 1 for each unit that is on.
inline SparseMatrix<double> as_matrix(const Activity& activity) {
  Wires rows(activity.rows);
  for (int u = 0; u < activity.size(); ++u) activity.units[u].for_each([&](Index r) { rows[r].push_back({u}); });
  return as_weights(rows, activity.size());
}

/// In each row, the sum of the weights from a unit's active parents.
inline std::vector<int> drive_of(const std::vector<Wire>& parents, const Activity& above) {
  std::vector<int> drive(above.rows);
  for (const Wire& wire : parents) above.units[wire.unit].for_each([&](Index r) { drive[r] += wire.sign; });
  return drive;
}

/// The layer below.
inline Activity generate(const Workers& workers, const Wires& children, const Activity& above, Index below) {
  const Wires parents = reversed(children, below);
  Activity result{above.rows, std::vector<RowSet>(below, RowSet(above.rows))};
  workers.for_each(below, [&](Index v) {
    for (Index r = 0; const int drive : drive_of(parents[v], above)) {
      if (drive > 0) result.units[v].flip(r);
      ++r;
    }
  });
  return result;
}

}  // namespace latent::detail

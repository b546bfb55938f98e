#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/dictionary/detail/coded_batch.hpp>
#include <latent/dictionary/detail/top_direction.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <numeric>
#include <utility>
#include <vector>

/// At a local minimum one atom does the work of two, and another repeats a third or does little. The cure is a
/// heuristic: give up an atom, and split another, whenever the split should gain more than is lost.
namespace latent::detail {

struct Split {
  Index host = 0;
  Index spare = 0;
  /// The two atoms that take their places.
  Matrix<double> halves = {};
  double gain = 0;
};

/// Each atom's nearest other atom, and their |cosine|.
struct NearestAtoms {
  explicit NearestAtoms(const Matrix<double>& atoms) : partners(atoms.rows()), cosines(atoms.rows()) {
    Matrix<double> all = multiply(atoms, atoms.transpose()).cwiseAbs();
    all.diagonal().setZero();
    for (Index j = 0; j < atoms.rows(); ++j) {
      partners[j] = std::max_element(&all(j, 0), &all(j, 0) + all.cols()) - &all(j, 0);
      cosines[j] = std::min(1.0, all(j, partners[j]));
    }
  }

  std::vector<Index> partners;
  Vector<double> cosines;
};

/// The host's users lie on either side of it, along the top direction of their residuals. Each side gets an atom, which
/// leans towards the signals that are furthest out.
inline Split best_split(const CodedBatch& batch, const Matrix<double>& atoms, Index host) {
  const auto [signals, values, size] = batch.users(host);
  const auto by_error = [&](int a, int b) { return batch.squared_errors[a] < batch.squared_errors[b]; };
  const Matrix<double> residuals = pick_rows(batch.residuals, {signals, signals + size});
  const Direction top =
      top_direction(residuals, batch.residuals.row(*std::max_element(signals, signals + size, by_error)), 6);
  Matrix<double> halves = Matrix<double>::Zero(2, atoms.cols());
  for (Index e = 0; e < size; ++e) {
    const double slope = residuals.row(e).dot(top.unit) * std::copysign(1.0, values[e]);
    halves.row(slope > 0 ? 1 : 0) += std::abs(slope) * (std::abs(values[e]) * atoms.row(host) + slope * top.unit);
  }
  const Vector<double> lengths = normalize_rows(halves);
  for (const Index side : {0, 1}) {
    if (lengths[side] == 0) halves.row(side) = atoms.row(host);
  }
  return {host, 0, halves, top.energy};
}

/// The splits that are worth the loss of an atom. No atom is in two, or is the nearest to one that is given up.
inline std::vector<Split> plan_splits(const Workers& workers, const CodedBatch& batch, const Matrix<double>& atoms) {
  const Index m = atoms.rows();
  const NearestAtoms nearest(atoms);
  Vector<double> losses(m);  // of squared error, if the nearest atom took over
  Vector<double> misfits(m);
  for (Index j = 0; j < m; ++j) {
    const auto [signals, values, size] = batch.users(j);
    losses[j] = std::inner_product(values, values + size, values, 0.0) * (1 - std::pow(nearest.cosines[j], 2));
    misfits[j] = 0;
    for (Index e = 0; e < size; ++e) misfits[j] += batch.squared_errors[signals[e]];
  }
  std::vector<Index> hosts = top_indices(misfits, divide_up(m, 8));
  const double least_gain = std::max(losses.minCoeff(), 1e-10 * losses.mean());
  std::erase_if(hosts, [&](Index j) { return misfits[j] <= least_gain; });
  std::vector<Split> splits(hosts.size());
  workers.for_each(std::ssize(hosts), [&](Index h) { splits[h] = best_split(batch, atoms, hosts[h]); });
  std::sort(splits.begin(), splits.end(),
            [](const Split& a, const Split& b) { return std::pair(a.gain, b.host) > std::pair(b.gain, a.host); });

  std::vector<Split> planned;
  std::vector<bool> busy(m);
  const std::vector<Index> spares = top_indices(-losses, m);
  for (Split& split : splits) {
    const auto spare = std::find_if(spares.begin(), spares.end(), [&](Index j) { return !busy[j] && j != split.host; });
    if (spare == spares.end() || losses[*spare] >= split.gain) break;
    if (busy[split.host]) continue;
    split.spare = *spare;
    busy[split.host] = busy[split.spare] = busy[nearest.partners[split.spare]] = true;
    planned.push_back(std::move(split));
  }
  return planned;
}

inline void apply_splits(const std::vector<Split>& splits, Matrix<double>& atoms) {
  for (const Split& split : splits) {
    atoms.row(split.host) = split.halves.row(0);
    atoms.row(split.spare) = split.halves.row(1);
  }
  normalize_rows(atoms);
}

}  // namespace latent::detail

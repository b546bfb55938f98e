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
#include <optional>
#include <utility>
#include <vector>

/// At a local minimum one atom does the work of two, and another repeats a third or does little. The cure is a
/// heuristic: give up an atom, and split another, whenever the split should gain more than is lost.
namespace latent::detail {

inline constexpr Index no_host = -1;

struct Split {
  Index host = 0;
  Index spare = 0;
  /// The atoms that take their places, the spare's last.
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

/// The atom behind the residuals of these signals, which lie `along` one direction: that, and the part which the atoms
/// that most of them share have stood in for. There is none if they lie on both sides of one atom, which needs a split.
inline std::optional<RowVector<double>> missing_atom(const CodedBatch& batch, const Matrix<double>& atoms,
                                                     const std::vector<Index>& signals, const Vector<double>& along) {
  RowVector<double> atom = RowVector<double>::Zero(atoms.cols());
  RowVector<double> code = RowVector<double>::Zero(atoms.rows());
  RowVector<double> sizes = code;
  RowVector<double> meetings = code;
  for (Index i = 0; i < along.size(); ++i) {
    if (along[i] == 0) continue;
    atom += along[i] * batch.residuals.row(signals[i]);
    const auto [used, values, size] = batch.codes().row(signals[i]);
    for (Index e = 0; e < size; ++e) {
      code[used[e]] += along[i] * values[e];
      sizes[used[e]] += std::abs(along[i] * values[e]);
      meetings[used[e]] += squared(along[i]);
    }
  }
  constexpr double nearly_all = 0.9;
  const double total = along.squaredNorm();
  for (Index j = 0; j < atoms.rows(); ++j) {
    if (meetings[j] > nearly_all * total && 2 * std::abs(code[j]) < sizes[j]) return std::nullopt;
    if (2 * meetings[j] > total) atom += code[j] * atoms.row(j);
  }
  return atom.normalized();
}

/// A rare atom that is missing spoils no host much. But its few signals are the worst fitted, and their residuals point
/// one way. Each such direction is offered as a split without a host.
inline std::vector<Split> newcomers(const CodedBatch& batch, const Matrix<double>& atoms, Index count) {
  constexpr Index signals_for_an_atom = 32;
  constexpr int steps = 3;
  constexpr double least_share = 0.4;  // of a residual's square that lies along the direction
  constexpr Index fewest_members = 4;
  const Index size = std::min(batch.residuals.rows() / 4 + 1, signals_for_an_atom * (count + 4));
  const std::vector<Index> signals = top_indices(batch.squared_errors, size);
  const Matrix<double> worst = pick_rows(batch.residuals, signals);
  Vector<double> squares = row_dots(worst, worst);
  std::vector<Split> found;
  for (Index tries = 0; tries < 2 * count + 2 && squares.maxCoeff() > 0; ++tries) {
    const Index seed = arg_max(squares);
    RowVector<double> direction = worst.row(seed).normalized();
    Vector<double> along;
    for (int step = 0; step < steps; ++step) {
      along = times_vector(worst, direction);
      for (Index i = 0; i < size; ++i)
        along[i] *= squares[i] > 0 && squared(along[i]) > least_share * squares[i] ? 1 : 0;
      direction = multiply(along.transpose(), worst).normalized();
    }
    const bool is_shared = count_where(size, [&](Index i) { return along[i] != 0; }) >= fewest_members;
    if (const auto atom = is_shared ? missing_atom(batch, atoms, signals, along) : std::nullopt)
      found.push_back({no_host, 0, *atom, along.squaredNorm()});
    for (Index i = 0; i < size; ++i) squares[i] *= along[i] == 0 && i != seed ? 1 : 0;
  }
  return found;
}

/// Of squared error, for each atom, if the nearest one took over.
inline Vector<double> atom_losses(const CodedBatch& batch, const NearestAtoms& nearest) {
  return tabulate(batch.atom_count(), [&](Index j) {
    const auto [signals, values, size] = batch.users(j);
    return std::inner_product(values, values + size, values, 0.0) * (1 - squared(nearest.cosines[j]));
  });
}

/// The splits that are worth the loss of an atom. No atom is in two, or is the nearest to one that is given up.
inline std::vector<Split> plan_splits(const Workers& workers, const CodedBatch& batch, const Matrix<double>& atoms) {
  const Index m = atoms.rows();
  const NearestAtoms nearest(atoms);
  const Vector<double> losses = atom_losses(batch, nearest);
  Vector<double> misfits(m);
  for (Index j = 0; j < m; ++j) {
    const auto [signals, values, size] = batch.users(j);
    misfits[j] = 0;
    for (Index e = 0; e < size; ++e) misfits[j] += batch.squared_errors[signals[e]];
  }
  // The worst in all, which are common atoms, and the worst on average, which may be rare ones.
  const Vector<double> means =
      tabulate(m, [&](Index j) { return misfits[j] / static_cast<double>(batch.users(j).size + 1); });
  std::vector<Index> hosts = top_indices(means, divide_up(m, 8));
  for (const Index j : top_indices(misfits, divide_up(m, 8))) {
    if (std::ranges::count(hosts, j) == 0) hosts.push_back(j);
  }
  const double least_gain = std::max(losses.minCoeff(), 1e-10 * losses.mean());
  std::erase_if(hosts, [&](Index j) { return misfits[j] <= least_gain; });
  std::vector<Split> splits(hosts.size());
  workers.for_each(std::ssize(hosts), [&](Index h) { splits[h] = best_split(batch, atoms, hosts[h]); });
  std::sort(splits.begin(), splits.end(),
            [](const Split& a, const Split& b) { return std::pair(a.gain, b.host) > std::pair(b.gain, a.host); });
  // A common atom's noise can promise more than a rare atom does, so these go first.
  const std::vector<Split> fresh = newcomers(batch, atoms, divide_up(m, 8));
  splits.insert(splits.begin(), fresh.begin(), fresh.end());

  std::vector<Split> planned;
  std::vector<bool> busy(m);
  const std::vector<Index> spares = top_indices(-losses, m);
  for (Split& split : splits) {
    const auto spare = std::find_if(spares.begin(), spares.end(), [&](Index j) { return !busy[j] && j != split.host; });
    if (spare == spares.end() || std::max(losses[*spare], least_gain) >= split.gain) continue;
    if (split.host != no_host && busy[split.host]) continue;
    split.spare = *spare;
    if (split.host != no_host) busy[split.host] = true;
    busy[split.spare] = busy[nearest.partners[split.spare]] = true;
    planned.push_back(std::move(split));
  }
  return planned;
}

inline void apply_splits(const std::vector<Split>& splits, Matrix<double>& atoms) {
  for (const Split& split : splits) {
    if (split.host != no_host) atoms.row(split.host) = split.halves.row(0);
    atoms.row(split.spare) = split.halves.bottomRows(1);
  }
  normalize_rows(atoms);
}

}  // namespace latent::detail

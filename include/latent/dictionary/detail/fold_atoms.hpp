#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/top_indices.hpp>
#include <latent/dictionary/detail/coded_batch.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <vector>

/// Where codes have places to spare, two atoms can stand for one true atom at no cost in error. They give themselves
/// away by a fixed ratio of their coefficients, and adding that multiple of one to the other frees a place.
namespace latent::detail {

/// The host becomes host + ratio x partner.
struct Fold {
  Index host = 0;
  Index partner = 0;
  double ratio = 0;
  /// The nonzeros saved, as a share of the host's users.
  double saving = 0;
};

inline Fold best_fold(const CodedBatch& batch, Index host) {
  constexpr Index fewest_users = 24;
  const auto [signals, values, size] = batch.users(host);
  Vector<double> meetings = Vector<double>::Zero(batch.atom_count());
  for (Index e = 0; e < size; ++e) {
    const auto code = batch.codes().row(signals[e]);
    for (Index p = 0; p < code.size; ++p) meetings[code.columns[p]] += code.columns[p] == host ? 0 : 1;
  }
  Fold fold{host, arg_max(meetings)};
  if (size < fewest_users || 2 * meetings[fold.partner] < static_cast<double>(size)) return fold;

  std::vector<double> ratios;
  for (Index e = 0; e < size; ++e) {
    const auto entry = batch.codes().row(signals[e]).within({fold.partner, fold.partner + 1});
    // At a large ratio it is the partner that should take in the host.
    if (entry.size > 0 && std::abs(entry.values[0]) < 2 * std::abs(values[e]))
      ratios.push_back(entry.values[0] / values[e]);
  }
  std::sort(ratios.begin(), ratios.end());
  const Index alone = size - std::ssize(ratios);  // these would now need the partner
  for (Index low = 0, high = 0; low < std::ssize(ratios); ++low) {
    while (high < std::ssize(ratios) && ratios[high] <= ratios[low] + 0.2 * std::abs(ratios[low])) ++high;
    const double saving = static_cast<double>(high - low - alone) / static_cast<double>(size);
    if (saving > fold.saving) fold = {host, fold.partner, ratios[(low + high) / 2], saving};
  }
  return fold;
}

/// The folds that save much, of which no two share an atom.
inline std::vector<Fold> plan_folds(const Workers& workers, const CodedBatch& batch) {
  const Index m = batch.atom_count();
  std::vector<Fold> folds(m);
  Vector<double> savings(m);
  workers.for_each(m, [&](Index j) { savings[j] = (folds[j] = best_fold(batch, j)).saving; });
  std::vector<Fold> planned;
  std::vector<bool> busy(m);
  for (const Index j : top_indices(savings, m)) {
    if (savings[j] < 0.3 || busy[j] || busy[folds[j].partner]) continue;
    busy[j] = busy[folds[j].partner] = true;
    planned.push_back(folds[j]);
  }
  return planned;
}

inline void apply_folds(const std::vector<Fold>& folds, Matrix<double>& atoms) {
  for (const Fold& fold : folds) atoms.row(fold.host) += fold.ratio * atoms.row(fold.partner);
  normalize_rows(atoms);
}

}  // namespace latent::detail

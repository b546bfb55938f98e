#pragma once

#include <array>
#include <cmath>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/khatri_rao.hpp>
#include <latent/linalg/simplex_least_squares.hpp>
#include <latent/moments/detail/sequences.hpp>
#include <latent/moments/hmm.hpp>
#include <latent/tensor/detail/decompose_views.hpp>
#include <latent/tensor/detail/target.hpp>
#include <numeric>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

/// Given the state at one step, the symbols before it, its own symbol and those after it are three independent views
/// (Hsu, Kakade, Zhang 2009; Anandkumar, Hsu, Kakade 2012). The outer views are runs long enough to tell the states
/// apart.
namespace latent::detail {

struct WindowCounts {
  /// The symbols on each side of the middle one.
  Index reach = 1;
  /// The windows' frequencies, by (run before, middle symbol, run after), each index scaled by 1 / roots.
  SparseTensor<double> whitened = {};
  /// The square root of each index's own frequency, or 1 where that is 0.
  std::array<Vector<double>, 3> roots = {};
};

/// There are none if no sequence is as long as the window.
inline std::optional<WindowCounts> count_windows(const Sequences& sequences, Index alphabet, Index k) {
  WindowCounts counts;
  Index runs = alphabet;
  for (; alphabet > 1 && 2 * runs < 3 * k; runs *= alphabet) ++counts.reach;
  std::vector<std::array<int, 3>> windows;
  for (Index i = 0; i < sequences.count(); ++i) {
    const std::span<const int> symbols = sequences[i];
    const auto run = [&](Index first) {
      return static_cast<int>(std::accumulate(&symbols[first], &symbols[first] + counts.reach, Index{0},
                                              [&](Index code, int s) { return code * alphabet + s; }));
    };
    for (Index t = counts.reach; t + counts.reach < std::ssize(symbols); ++t)
      windows.push_back({run(t - counts.reach), symbols[t], run(t + 1)});
  }
  if (windows.empty()) return std::nullopt;

  // Counted by hashing, and then sorted by the tensor, so that the table's order does not show.
  const auto hash = [&](const std::array<int, 3>& w) { return (std::size_t(w[0]) * alphabet + w[1]) * runs + w[2]; };
  std::unordered_map<std::array<int, 3>, double, decltype(hash)> tally(1024, hash);
  for (const auto& window : windows) ++tally[window];
  const Shape shape{runs, alphabet, runs};
  Matrix<Index> indices(tally.size(), 3);
  Vector<double> values(tally.size());
  for (Index v = 0; v < 3; ++v) counts.roots[v].setZero(shape[v]);
  for (Index e = 0; const auto& [window, count] : tally) {
    for (Index v = 0; v < 3; ++v) counts.roots[v][indices(e, v) = window[v]] += count;
    values[e++] = count / static_cast<double>(windows.size());
  }
  for (Index v = 0; v < 3; ++v) {
    counts.roots[v] = entrywise(counts.roots[v], [&](double count) {
      return count > 0 ? std::sqrt(count / static_cast<double>(windows.size())) : 1;
    });
    for (Index e = 0; e < values.size(); ++e) values[e] /= counts.roots[v][indices(e, v)];
  }
  counts.whitened = {shape, indices, values};
  return counts;
}

/// Reads a model off the views. The run after a state is the next state's symbol and the start of its own run after, so
/// the transitions are the mixing weights between those two sets of distributions.
inline Hmm hmm_from_windows(const Workers& workers, const WindowCounts& counts, Index k, bool nonnegative) {
  const ViewFit fit = decompose_views(SparseTarget<double>(workers, counts.whitened), counts.roots, k, nonnegative);
  const auto distributions = [&](Index v) {
    Matrix<double> rows = tabulate(k, counts.roots[v].size(), [&](Index j, Index s) {
      return positive_part(counts.roots[v][s] * fit.means[v](s, j)) + 1e-12;
    });
    return as_distributions(rows);
  };
  Hmm model{fit.weights, {}, distributions(1), {fit.report, HmmStart::moments, 2 * counts.reach + 1}};
  const Matrix<double> following = distributions(2);
  const Index alphabet = counts.roots[1].size();
  const Vector<double> shorter = row_sums(Matrix<double>::Map(following.data(), following.size() / alphabet, alphabet));
  const Matrix<double> from_here =
      latent::khatri_rao<double>(model.emissions.transpose(),
                                 Matrix<double>::Map(shorter.data(), k, shorter.size() / k).transpose())
          .transpose();
  const Vector<double> whitening = entrywise(counts.roots[2], inverse_or_zero);
  model.transitions = latent::simplex_least_squares(scaled_columns(following, whitening),
                                                    scaled_columns(from_here, whitening), workers.run());
  return model;
}

}  // namespace latent::detail

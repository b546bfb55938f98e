#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <latent/core/detail/search.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/tensor/detail/als.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/target.hpp>
#include <numeric>
#include <utility>
#include <vector>

namespace latent::detail {

/// Adds components of weight zero in random directions, until there are k.
inline void add_random_components(const Shape& shape, Index k, bool nonnegative, Random& random, Cp& model) {
  const Index known = model.weights.size();
  model.weights.conservativeResizeLike(Vector<double>::Zero(k));
  model.factors.resize(shape.size());
  for (Index mode = 0; mode < std::ssize(shape); ++mode) {
    Matrix<double> factor(shape[mode], k);
    if (known > 0) factor.leftCols(known) = model.factors[mode];
    factor.rightCols(k - known) = random.normal_matrix(shape[mode], k - known);
    if (nonnegative) factor = factor.cwiseAbs();
    normalize_columns(factor);
    model.factors[mode] = std::move(factor);
  }
}

/// Drops the component that the others can best make up for, until k are left.
inline Cp prune(const CpTarget& target, Cp model, Index k, bool nonnegative) {
  while (model.weights.size() > k) {
    std::vector<Index> kept(model.weights.size());
    std::iota(kept.begin(), kept.end(), 0);
    const Vector<double> worth = contributions(target, model);
    kept.erase(kept.begin() + arg_min(worth));
    model = with_components(model, kept);
    als_sweep(target, {nonnegative}, model);
    model.report.passes += 2;
  }
  return model;
}

/// Plain sweeps under a ridge that fades. It keeps a rough model's components from growing to cancel one another.
inline Cp anneal(const CpTarget& target, Cp model, bool nonnegative) {
  constexpr Index sweeps = 30;
  for (Index sweep = 0; sweep < sweeps; ++sweep) als_sweep(target, {nonnegative, 0.3 * std::pow(0.85, sweep)}, model);
  model.report.passes += 2 * sweeps;
  return model;
}

/// A rough fit of rank k, by way of a few random components more than that.
inline Cp regrow(const CpTarget& target, Cp model, Index k, bool nonnegative, Random& random) {
  const bool from_nothing = model.weights.size() == 0;
  // Positive directions are spread out, which keeps them clear of the gaps in data that is itself mostly positive.
  const bool positive = nonnegative || (from_nothing && target.has_missing() && random.below(2) == 0);
  add_random_components(target.shape, k + 1 + k / 8, positive, random, model);
  // Where entries are missing, a ridge would favour components that shrink to a few observed ones.
  if (from_nothing && !target.has_missing()) model = anneal(target, std::move(model), nonnegative);
  return prune(target,
               als(target, std::move(model),
                   {.nonnegative = nonnegative,
                    .max_iterations = 30,
                    .tolerance = 1e-4,
                    .least_gain = 1e-22,
                    .stage = "search"}),
               k, nonnegative);
}

struct SearchOptions {
  AlsOptions als = {};
  /// A residual that needs no improving.
  double good_enough = 0;
  /// Tries in a row that may fail.
  Index patience = 0;
};

/// A heuristic search for a lower minimum. It tries by turns a fresh start, and regrowing the best model, which mends
/// one where some components share a job and another job is left undone.
inline Cp search_cp(const CpTarget& target, Cp start, const SearchOptions& options,
                    const std::function<Cp()>& fresh_start, Random& random) {
  // Shares of the residual: one that is worth searching on for, and one within which two minima are the same.
  constexpr double notable = 1e-3;
  constexpr double same = 1e-5;
  const Index k = start.weights.size();
  // A model that hides a component among the missing entries loses to any that does not.
  const auto cost = [&](const Cp& model) {
    return model.report.residual + (hidden_component(target, model) < k ? 1 : 0);
  };
  const auto gain = [&](const Cp& trial, const Cp& best) {
    return (1 - cost(trial) / cost(best) - same / 100) / notable;
  };
  Report effort = start.report;
  Index enough = options.patience;
  const auto propose = [&](const Cp& best, const Tries& tries) -> std::optional<Cp> {
    if (tries.failed == 0) enough = options.patience;
    if (best.report.residual <= options.good_enough || tries.failed >= enough) return std::nullopt;
    const bool fresh = tries.all % 2 == 0;
    Cp trial =
        als(target,
            fresh ? fresh_start() : regrow(target, {best.weights, best.factors}, k, options.als.nonnegative, random),
            options.als);
    if (!fresh) trial.report.start = best.report.start;
    effort.iterations += trial.report.iterations;
    effort.passes += trial.report.passes;
    // To meet the same minimum from elsewhere is good evidence for it.
    if (fresh && std::abs(gain(trial, best)) < same / notable && trial.report.status == Status::converged)
      enough = std::min(enough, tries.failed + 2);
    return trial;
  };
  Cp best = search(target.workers, std::move(start), {4 * options.patience, options.patience}, propose, gain);
  best.report.iterations = effort.iterations;
  best.report.passes = effort.passes;
  return best;
}

}  // namespace latent::detail

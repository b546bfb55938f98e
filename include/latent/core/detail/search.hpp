#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <latent/core/workers.hpp>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

/// Ways out of a local optimum. They are heuristics.
namespace latent::detail {

/// Whether the polish moved each component by under a third of the way to its nearest neighbour. Then a search is
/// needless: two unlike methods, algebra and descent, rarely agree on a wrong answer.
///
/// `distance(i, from_start, j)` is that of component i, of the start or of the polished model, from the polished j.
inline bool polish_agrees(Index k, const std::function<double(Index, bool, Index)>& distance) {
  for (Index j = 0; j < k; ++j) {
    const double moved = distance(j, true, j);
    for (Index other = 0; other < k; ++other) {
      if (other != j && !(distance(other, false, j) >= 3 * moved)) return false;
    }
  }
  return true;
}

/// Polishes a start for a few steps, in which most of the way is gone, and to the end only if it still `agrees`.
/// `polish(model, steps)` gives a model with a report.
template <class Model, class Polish, class Agrees>
Model polish_while_agreeing(const Model& start, Index first_steps, Index most_steps, const Polish& polish,
                            const Agrees& agrees) {
  Model model = polish(start, std::min(first_steps, most_steps));
  if (most_steps <= first_steps || model.report.stopped != Status::iteration_limit || !agrees(model)) return model;
  model = polish(model, most_steps - first_steps);
  model.report.iterations += first_steps;
  return model;
}

/// Counts of a search's tries.
struct Tries {
  Index all = 0;
  /// Since the last that gained notably.
  Index failed = 0;
};

/// Keeps the best of the models that `propose(best, tries so far)` gives, until it has no more or the budget is spent.
/// `gain(trial, best)` is positive if the trial is better, and above 1 if notably so.
template <class Model, class Propose, class Gain>
Model search(const Workers& workers, Model best, const Tries& budget, const Propose& propose, const Gain& gain) {
  for (Tries tries; tries.all < budget.all && tries.failed < budget.failed && !workers.cancelled(); ++tries.all) {
    std::optional<Model> trial = propose(std::as_const(best), tries);
    if (!trial || workers.cancelled()) break;
    const double gained = gain(*trial, best);
    tries.failed = gained > 1 ? 0 : tries.failed + 1;
    if (gained > 0) best = std::move(*trial);
  }
  return best;
}

/// The log-likelihood that parameters must add to be more than chance (Schwarz 1978).
inline double chance_gain(double parameters, double observations) {
  return parameters / 2 * std::log(std::max(observations, 8.0));
}

/// What it would gain to make two components of one.
struct SplitPrice {
  Index component = 0;
  /// In nats.
  double gain = 0;
  /// It is more than chance.
  bool is_clear = false;
  /// The two would be separate groups, and not two pieces of one shape.
  bool is_apart = false;
  /// So plainly that the one component describes neither.
  bool is_plain = false;
  /// The component's observations, and the share of each that would go to the new one.
  std::vector<Index> members = {};
  std::vector<double> moved = {};
  /// The price may be far too low, so it is worth a try all the same.
  bool is_rough = false;
};

/// What it would lose to make one component of two.
struct MergePrice {
  Index first = 0;
  Index second = 0;
  double loss = 0;
  /// It is no more than chance, so one of the two is not needed.
  bool is_spare = false;
};

inline void flag_spare(const MergePrice& pair, std::string_view name, Report& report) {
  report
      .flag(FindingCode::too_many_components, "k is too high: ", name, ' ', pair.first, " and ", pair.second,
            " fit no better than one would, for their parameters; use fewer, or more data")
      .components = {pair.first, pair.second};
}

/// Separate groups count for more than a better shape for one, which is all that heavy tails would buy.
inline void sort_best_first(std::vector<SplitPrice>& splits) {
  std::ranges::sort(splits, {},
                    [](const SplitPrice& s) { return std::tuple(!s.is_clear, !s.is_apart, -s.gain, s.component); });
}

inline void sort_best_first(std::vector<MergePrice>& merges) {
  std::ranges::sort(merges, {}, [](const MergePrice& m) { return std::tuple(m.loss, m.first, m.second); });
}

/// Each component's number once the cheapest pairs are merged: `most` of them, or fewer if two would meet.
inline std::vector<Index> numbers_after(std::span<const MergePrice> merges, Index k, Index most) {
  std::vector<Index> partners(k, -1);
  for (const MergePrice& merge : merges) {
    if (most-- == 0 || partners[merge.first] >= 0 || partners[merge.second] >= 0) break;
    partners[merge.first] = merge.second;
    partners[merge.second] = merge.first;
  }
  std::vector<Index> numbers(k);
  for (Index j = 0, next = 0; j < k; ++j)
    numbers[j] = 0 <= partners[j] && partners[j] < j ? numbers[partners[j]] : next++;
  return numbers;
}

/// How many of the best splits to try together, in turn: those into separate groups, the very best, all clear ones, and
/// then some on trust.
inline std::vector<Index> plan_splits(std::span<const SplitPrice> splits, int spare_rounds, Index k) {
  const Index clear = std::ranges::count_if(splits, &SplitPrice::is_clear);
  const Index apart = std::ranges::count_if(splits, [](const SplitPrice& s) { return s.is_clear && s.is_apart; });
  std::vector<Index> counts{apart > 0 ? apart : clear};
  for (const Index count : {std::min<Index>(clear, 1), clear}) {
    if (std::ranges::count(counts, count) == 0) counts.push_back(count);
  }
  // A spare component is likely to be missed somewhere.
  for (int round = 0; round < spare_rounds; ++round) counts.insert(counts.end(), {1 + k / 4, k});
  if (spare_rounds == 0 && std::ranges::any_of(splits, &SplitPrice::is_rough)) counts.push_back(k / 4);
  std::erase(counts, 0);
  return counts;
}

/// From the best of the refined `start(i)`, of which a tie goes to the earlier: splits the components that gain most by
/// it, refines, and merges the pairs that lose least (Ueda et al. 2000), for as long as that pays.
///
/// `moves` gives a model's `splits`, which differ from try to try, and its `merges`, best first; it makes the `split`,
/// `merged` and `refined` models; and it says their `gain`. While a component is spare, `spare_rounds` of further
/// splits may fail.
template <class Moves, class Start, class Model = std::invoke_result_t<Start, Index>>
Model split_and_merge(const Workers& workers, Moves& moves, Index k, Index starts, const Start& start) {
  const auto gain = [&](const Model& trial, const Model& best) { return moves.gain(trial, best); };
  const auto next_start = [&](const Model&, const Tries& tries) { return moves.refined(start(1 + tries.all)); };
  Model first = search(workers, moves.refined(start(0)), {starts - 1, starts}, next_start, gain);

  std::vector<Index> counts;
  const auto propose = [&](const Model& best, const Tries& tries) -> std::optional<Model> {
    if (tries.failed > 0 && tries.failed >= std::ssize(counts)) return std::nullopt;
    const std::vector<SplitPrice> splits = moves.splits(best, tries);
    if (tries.failed == 0)
      counts = plan_splits(splits,
                           std::ranges::any_of(moves.merges(best), &MergePrice::is_spare) ? moves.spare_rounds : 0, k);
    if (counts.empty() || splits.empty()) return std::nullopt;
    const auto chosen = std::span(splits).first(std::min(counts[tries.failed], std::ssize(splits)));
    Model model = moves.refined(moves.split(best, chosen));
    for (Index size = k + std::ssize(chosen); size > k;) {
      std::vector<MergePrice> merges = moves.merges(model);
      // Merely to undo the one split would waste the try.
      if (chosen.size() == 1 && merges.size() > 1 && merges[0].first == chosen[0].component && merges[0].second == k)
        merges.erase(merges.begin());
      const std::vector<Index> numbers = numbers_after(merges, size, size - k);
      size = std::ranges::max(numbers) + 1;
      model = moves.merged(model, numbers);
    }
    return moves.refined(std::move(model));
  };
  const Index budget = 10 + 2 * k;
  return search(workers, std::move(first), {budget, budget}, propose, gain);
}

}  // namespace latent::detail

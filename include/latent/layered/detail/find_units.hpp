#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/entrywise.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/layered/detail/model.hpp>
#include <latent/linalg/detail/bit_columns.hpp>
#include <tuple>
#include <utility>
#include <vector>

/// Units that fire together far more often than chance has it share a parent.
namespace latent::detail {

/// The rows in which most of a unit's positive children are on. In a sparse random net nothing else does that.
inline RowSet most_are_on(const std::vector<Wire>& children, const Activity& below) {
  std::vector<Wire> positive;
  std::ranges::copy_if(children, std::back_inserter(positive), [](const Wire& wire) { return wire.sign > 0; });
  RowSet rows(below.rows);
  for (Index r = 0; const int on : drive_of(positive, below)) {
    if (10 * Index{on} > 7 * std::ssize(positive)) rows.flip(r);
    ++r;
  }
  return rows;
}

/// Finds parents for the activity that known units leave unexplained.
class UnitSearch {
 public:
  UnitSearch(const Workers& workers, const Activity& below, const Activity& explained)
      : workers_(workers), below_(below), unexplained_(below.units) {
    for (Index v = 0; v < below.size(); ++v) unexplained_[v].remove(explained.units[v]);
  }

  /// The most frequent pairs go first. Those of a unit come before those that only a unit above it joins, which are
  /// explained by then.
  void add_units(Wires& children, Activity& hidden, Report& report) {
    for (const auto& [rank, a, b] : likely_siblings()) {
      if (excess(a, b) < -0.7 * rank) continue;  // a new unit has explained it
      if (hidden.size() == 4 * below_.size() || !workers_.proceed({"units", hidden.size(), 4 * below_.size()}, report))
        return;
      RowSet rows = with_two_more(a, b);
      std::vector<Wire> wires;
      for (const double share : {0.8, 0.75}) {
        wires = children_of(rows, share);
        rows = most_are_on(wires, below_);
      }
      // A unit from a higher layer has many descendants, but accounts for only a part of what the pair has in common.
      const Index accounted = RowSet(rows).intersect(unexplained_[a]).overlap(unexplained_[b]);
      if (wires.size() < 3 || static_cast<double>(accounted) < 0.65 * excess(a, b)) continue;
      for (const Wire& wire : wires) unexplained_[wire.unit].remove(rows);
      children.push_back(std::move(wires));
      hidden.units.push_back(std::move(rows));
    }
  }

 private:
  /// The rows in which two are on without a reason, beyond what chance gives; or 0 unless that is beyond doubt.
  [[nodiscard]] double excess(Index a, Index b, Index size_a, Index size_b) const {
    const double chance = static_cast<double>(size_a * size_b) / static_cast<double>(below_.rows);
    const double beyond = static_cast<double>(unexplained_[a].overlap(unexplained_[b])) - chance;
    return beyond > 8 * std::sqrt(chance + 2) ? beyond : 0;
  }

  [[nodiscard]] double excess(Index a, Index b) const {
    return excess(a, b, unexplained_[a].size(), unexplained_[b].size());
  }

  [[nodiscard]] std::vector<std::tuple<double, Index, Index>> likely_siblings() const {
    constexpr Index partners = 4;
    std::vector<Index> sizes;
    sizes.reserve(unexplained_.size());
    for (const RowSet& rows : unexplained_) sizes.push_back(rows.size());
    std::vector<std::tuple<double, Index, Index>> pairs(partners * below_.size());
    workers_.for_each(below_.size(), [&](Index a) {
      Vector<double> scores = Vector<double>::Zero(a);
      for (Index b = 0; b < a; ++b)
        scores[b] = std::min(sizes[a], sizes[b]) > 10 ? excess(a, b, sizes[a], sizes[b]) : 0;
      for (Index place = partners * a; const Index b : top_indices(scores, partners))
        pairs[place++] = {-scores[b], a, b};
    });
    std::erase_if(pairs, [](const auto& pair) { return std::get<0>(pair) == 0; });
    std::sort(pairs.begin(), pairs.end());
    return pairs;
  }

  /// The rows in which a pair is on with its two most faithful companions. Few of those are coincidences.
  [[nodiscard]] RowSet with_two_more(Index a, Index b) const {
    RowSet rows = RowSet(unexplained_[a]).intersect(unexplained_[b]);
    for (std::vector<Index> taken{a, b}; taken.size() < 4;) {
      Vector<double> overlaps(below_.size());
      for (Index v = 0; v < below_.size(); ++v) overlaps[v] = static_cast<double>(unexplained_[v].overlap(rows));
      for (const Index v : taken) overlaps[v] = -1;
      const Index best = taken.emplace_back(arg_max(overlaps));
      if (overlaps[best] > 0.5 * static_cast<double>(rows.size())) rows.intersect(unexplained_[best]);
    }
    return rows;
  }

  /// The units that are on in this share of some rows, well over their usual one, and often for no known reason.
  [[nodiscard]] std::vector<Wire> children_of(const RowSet& rows, double share) const {
    const auto count = static_cast<double>(rows.size());
    std::vector<Wire> wires(below_.size());
    workers_.for_blocks(below_.size(), 256, [&](Range some) {
      for (Index v = some.begin; v < some.end; ++v) {
        const auto usual = [&] {
          return static_cast<double>(below_.units[v].size()) / static_cast<double>(below_.rows);
        };
        const bool is_child =
            static_cast<double>(unexplained_[v].overlap(rows)) > 0.2 * count &&
            static_cast<double>(below_.units[v].overlap(rows)) > count * std::max(share, 0.3 + usual());
        wires[v] = {static_cast<int>(v), is_child ? 1 : 0};
      }
    });
    std::erase_if(wires, [](const Wire& wire) { return wire.sign == 0; });
    return wires;
  }

  const Workers& workers_;
  const Activity& below_;
  std::vector<RowSet> unexplained_;
};

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <latent/layered/detail/model.hpp>
#include <latent/linalg/detail/bit_columns.hpp>
#include <utility>
#include <vector>

/// Two descents on the number of units that a layer gets wrong below it: in its wires, and in its activity.
namespace latent::detail {

/// One unit's weights from the layer above, changed by 1 at a time. Only rows at the threshold can notice such a
/// change.
class Rewiring {
 public:
  /// In rows that a wire must put right.
  static constexpr Index wire_price = 2;

  Rewiring(const RowSet& on, const Activity& above, const std::vector<Wire>& parents)
      : on_(on),
        above_(above),
        weights_(above.size()),
        drive_(drive_of(parents, above)),
        mended_{RowSet(above.rows), RowSet(above.rows)},
        broken_(mended_) {
    for (const auto [u, sign] : parents) weights_[u] = sign;
    for (Index r = 0; r < above.rows; ++r) toggle(r);
  }

  std::vector<Wire> descend() {
    for (std::vector<std::array<Index, 3>> moves = good_moves(); !moves.empty(); moves = good_moves()) {
      for (const auto& [loss, u, step] : moves) {
        // A far smaller gain waits for the next survey, lest a wire stand in for one that has only now come into view.
        if (4 * gain(u, step) > -moves.front()[0]) change(u, static_cast<int>(step));
      }
    }
    std::vector<Wire> parents;
    for (int u = 0; u < above_.size(); ++u) {
      if (weights_[u] != 0) parents.push_back({u, weights_[u]});
    }
    return parents;
  }

  /// The rows that are wrong, and the price of the wires.
  [[nodiscard]] Index cost() const {
    Index sum = wire_price * (std::ssize(weights_) - std::ranges::count(weights_, 0));
    for (Index r = 0; r < above_.rows; ++r) sum += Index{(drive_[r] > 0) != on_.has(r)};
    return sum;
  }

 private:
  [[nodiscard]] Index gain(Index u, Index step) const {
    if (weights_[u] == step) return 0;
    const RowSet& rows = above_.units[u];
    const Index mended = rows.overlap(mended_[step > 0 ? 1 : 0]) + (weights_[u] == 0 ? -wire_price : wire_price);
    return mended > 0 ? mended - rows.overlap(broken_[step > 0 ? 1 : 0]) : 0;
  }

  [[nodiscard]] std::vector<std::array<Index, 3>> good_moves() const {
    const bool is_right = mended_[0].size() + mended_[1].size() == 0;
    std::vector<std::array<Index, 3>> moves;
    for (Index u = 0; u < above_.size(); ++u) {
      for (const Index step : {-1, 1}) {
        if (const Index gained = is_right && weights_[u] == 0 ? 0 : gain(u, step); gained > 0)
          moves.push_back({-gained, u, step});
      }
    }
    std::sort(moves.begin(), moves.end());
    return moves;
  }

  void toggle(Index r) {
    if (drive_[r] == 0) (on_.has(r) ? mended_ : broken_)[1].flip(r);
    if (drive_[r] == 1) (on_.has(r) ? broken_ : mended_)[0].flip(r);
  }

  void change(Index u, int step) {
    weights_[u] += step;
    above_.units[u].for_each([&](Index r) {
      toggle(r);
      drive_[r] += step;
      toggle(r);
    });
  }

  const RowSet& on_;
  const Activity& above_;
  std::vector<int> weights_;
  std::vector<int> drive_;
  /// The rows that a step down, and a step up, would put right or wrong.
  std::array<RowSet, 2> mended_;
  std::array<RowSet, 2> broken_;
};

inline void rewire(const Workers& workers, const Activity& below, const Activity& hidden, Wires& children) {
  Wires parents = reversed(children, below.size());
  workers.for_each(below.size(), [&](Index v) {
    Rewiring old(below.units[v], hidden, parents[v]);
    parents[v] = old.descend();
    if (old.cost() == Rewiring::wire_price * std::ssize(parents[v])) return;
    // Several wires from a parent's siblings can together stand in for it, and then no single change gains.
    Rewiring fresh(below.units[v], hidden, {});
    if (std::vector<Wire> wires = fresh.descend(); fresh.cost() < old.cost()) parents[v] = std::move(wires);
  });
  children = reversed(parents, hidden.size());
}

/// One row's hidden units, switched for as long as that explains it better. Only a parent of a wrong unit can help.
class Decoding {
 public:
  Decoding(const Activity& below, const Wires& children, const Wires& parents, Activity& hidden, Index row)
      : children_(children), parents_(parents), hidden_(hidden), row_(row), drive_(below.size()), on_(below.size()) {
    for (Index v = 0; v < below.size(); ++v) on_[v] = below.units[v].has(row) ? 1 : 0;
    for (Index u = 0; u < hidden.size(); ++u) {
      if (hidden.units[u].has(row)) push(u, 1);
    }
  }

  void descend() {
    for (bool changed = true; std::exchange(changed, false);) {
      for (Index v = 0; v < std::ssize(on_); ++v) {
        if (error(v, 0) != 0)
          changed |= std::ranges::any_of(parents_[v], [&](const Wire& wire) { return try_switching(wire.unit); });
      }
    }
  }

 private:
  [[nodiscard]] int error(Index v, int change) const { return int{(drive_[v] + change > 0) != (on_[v] != 0)}; }

  void push(Index u, int step) {
    for (const auto [v, sign] : children_[u]) drive_[v] += step * sign;
  }

  bool try_switching(Index u) {
    const int step = hidden_.units[u].has(row_) ? -1 : 1;
    int gain = 0;
    for (const auto [v, sign] : children_[u]) gain += error(v, 0) - error(v, step * sign);
    if (gain <= 0) return false;
    push(u, step);
    hidden_.units[u].flip(row_);
    return true;
  }

  const Wires& children_;
  const Wires& parents_;
  Activity& hidden_;
  Index row_;
  std::vector<int> drive_;
  std::vector<std::uint8_t> on_;
};

inline void redecode(const Workers& workers, const Activity& below, const Wires& children, Activity& hidden) {
  const Wires parents = reversed(children, below.size());
  // Blocks are whole words of the sets.
  workers.for_blocks(below.rows, 256, [&](Range rows) {
    for (Index r = rows.begin; r < rows.end; ++r) Decoding(below, children, parents, hidden, r).descend();
  });
}

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <latent/linalg/detail/kernels/dispatch.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/logistic.hpp>
#include <latent/noisy_or/detail/reduce.hpp>
#include <span>
#include <vector>

namespace latent::detail {

/// A set of findings, a bit for each.
using FindingSet = std::uint32_t;

inline FindingSet findings_of(std::span<const Candidate> candidates) {
  FindingSet set = 0;
  for (const Candidate& candidate : candidates) {
    for (const Edge& edge : candidate.edges) set |= FindingSet{1} << edge.finding;
  }
  return set;
}

/// For each subset of the open findings, the probability that the causes taken in so far bring about exactly those, and
/// all that are closed. Probability only ever moves from a set to a larger one, so nothing is subtracted.
class CoverTable {
 public:
  /// The entries sum to this rather than 1, which doubles the range of probabilities that they can hold.
  static constexpr double total = 0x1p1000;

  explicit CoverTable(const std::vector<double>& leaks)
      : open_((FindingSet{1} << leaks.size()) - 1), values_(Vector<double>::Zero(Index{1} << leaks.size())) {
    values_[0] = total;
    for (Index i = 0; i < std::ssize(leaks); ++i) trigger(values_, i, leaks[i]);
  }

  /// That every finding is present.
  [[nodiscard]] double all_present() const { return values_[values_.size() - 1]; }

  void turn_on(const Candidate& candidate) {
    for (const Edge& edge : candidate.edges) trigger(values_, edge.finding, edge.weight);
  }

  /// Takes in candidates that are on by chance, and closes the findings that are not `kept`.
  void take_in(std::span<const Candidate> candidates, FindingSet kept) {
    // Those with one finding add up to a leak.
    std::vector<double> leaks(std::bit_width(open_));
    std::vector<const Candidate*> wide;
    for (const Candidate& candidate : candidates) {
      const auto [i, weight] = candidate.edges.front();
      if (candidate.edges.size() == 1) leaks[i] = either(leaks[i], logistic(candidate.log_odds) * weight);
      if (candidate.edges.size() > 1) wide.push_back(&candidate);
    }
    for (Index i = 0; i < std::ssize(leaks); ++i) trigger(values_, i, leaks[i]);

    std::vector<FindingSet> needed(wide.size() + 1, kept);
    for (Index s = std::ssize(wide) - 1; s >= 0; --s) needed[s] = needed[s + 1] | findings_of({wide[s], 1});
    Vector<double> if_on;
    for (Index s = 0; s < std::ssize(wide); ++s) {
      keep_open(needed[s]);
      if_on = logistic(wide[s]->log_odds) * values_;
      for (const Edge& edge : wide[s]->edges) trigger(if_on, edge.finding, edge.weight);
      values_ = logistic(-wide[s]->log_odds) * values_ + if_on;
    }
    keep_open(kept);
  }

 private:
  /// How far apart two entries are that differ in one open finding.
  [[nodiscard]] Index stride_of(Index finding) const {
    return Index{1} << std::popcount(open_ & ((FindingSet{1} << finding) - 1));
  }

  /// Something brings the finding about with this chance.
  void trigger(Vector<double>& values, Index finding, double chance) const {
    if (chance == 0) return;
    const Index stride = stride_of(finding);
    at_widest([&, chance]<class Isa>() {
      for (double* without = values.data(); without < values.data() + values.size(); without += 2 * stride) {
        add_scaled<Isa>(chance, without, without + stride, stride);
        set_scaled<Isa>(1 - chance, without, without, stride);
      }
    });
  }

  /// A finding that nothing further can bring about must be present already, which halves the table.
  void keep_open(FindingSet kept) {
    while ((open_ & ~kept) != 0) {
      const Index finding = std::bit_width(open_ & ~kept) - 1;
      const Index stride = stride_of(finding);
      Vector<double> half(values_.size() / 2);
      for (Index at = 0; at < half.size(); at += stride) std::copy_n(&values_[2 * at + stride], stride, &half[at]);
      values_.swap(half);
      open_ ^= FindingSet{1} << finding;
    }
  }

  FindingSet open_;
  Vector<double> values_;
};

}  // namespace latent::detail

#pragma once

#include <algorithm>
#include <latent/core/random.hpp>
#include <latent/noisy_or/detail/reduce.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

/// Evenly spaced states of a chain whose length is not known beforehand: from `wanted` to twice as many.
class ThinnedStates {
 public:
  explicit ThinnedStates(Index wanted) : wanted_(wanted) {}

  [[nodiscard]] bool has_enough() const { return std::ssize(states_) >= wanted_; }
  [[nodiscard]] const std::vector<std::vector<Index>>& states() const { return states_; }

  void offer(const std::vector<Index>& active) {
    if (wanted_ == 0 || offers_++ % stride_ != 0) return;
    states_.push_back(active);
    if (std::ssize(states_) < 2 * wanted_) return;
    for (Index s = 1; s < wanted_; ++s) states_[s] = std::move(states_[2 * s]);
    states_.resize(wanted_);
    stride_ *= 2;
  }

 private:
  Index wanted_;
  Index offers_ = 0;
  Index stride_ = 1;
  std::vector<std::vector<Index>> states_;
};

/// `count` rows over all the causes, chain by chain. Those that are no candidates are independent, and are drawn here.
template <Real S>
SparseMatrix<S> joint_samples(const Reduction& known, const std::vector<ThinnedStates>& chains, Index count,
                              Random random) {
  std::vector<const std::vector<Index>*> states;
  for (const ThinnedStates& chain : chains) {
    for (const std::vector<Index>& state : chain.states()) states.push_back(&state);
  }
  count = std::min<Index>(count, std::ssize(states));
  const Vector<double> chances =
      spread(known.positives, Vector<double>::Zero(std::ssize(known.positives.candidates)), known.marginals);
  SparseMatrix<S> samples(count, chances.size());
  for (Index row = 0; row < count; ++row) {
    Vector<double> given_state = chances;
    for (const Index s : *states[row * std::ssize(states) / count])
      given_state[known.positives.candidates[s].cause] = 1;
    samples.startVec(row);
    for (Index j = 0; j < chances.size(); ++j) {
      if (given_state[j] > 0 && random.uniform() < given_state[j]) samples.insertBack(row, j) = 1;
    }
  }
  samples.finalize();
  return samples;
}

}  // namespace latent::detail

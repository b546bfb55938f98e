#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/entrywise.hpp>
#include <latent/core/detail/search.hpp>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/logistic.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <vector>

/// What it gains to split one hidden state. Given a true state, what came before a step says nothing of its symbol or
/// of what follows. So their greatest correlation, by alternating conditional expectations (Breiman, Friedman 1985), is
/// the price.
namespace latent::detail {

/// Something that is known of each visit to a state, as a number below `kinds`, or as that if it is not known.
struct Trait {
  Index kinds = 0;
  std::vector<Index> values = {};

  /// Adds to each visit the mean score of those of its kind, shrunk so that rare kinds show no pattern by chance.
  void add_means(const Vector<double>& scores, Vector<double>& to) const {
    constexpr double prior_visits = 5;
    Matrix<double> sums = Matrix<double>::Zero(kinds + 1, 2);
    for (Index i = 0; i < scores.size(); ++i) {
      sums(values[i], 0) += scores[i];
      ++sums(values[i], 1);
    }
    for (Index kind = 0; kind < kinds; ++kind) sums(kind, 0) /= sums(kind, 1) + prior_visits;
    sums(kinds, 0) = 0;
    for (Index i = 0; i < scores.size(); ++i) to[i] += sums(values[i], 0);
  }
};

/// The steps that a path spends in one of k states.
class Visits {
 public:
  /// To begin a sequence tells of the state, and is a kind of its own. To end one does not.
  Visits(Index k, Index alphabet) : symbol_{alphabet}, last_symbol_{alphabet}, last_state_{k + 1}, next_state_{k} {}

  void add(Index t, Range sequence, const std::vector<int>& symbols, const std::vector<int>& path) {
    times_.push_back(t);
    symbol_.values.push_back(symbols[t]);
    last_symbol_.values.push_back(t > sequence.begin ? symbols[t - 1] : last_symbol_.kinds);
    last_state_.values.push_back(t > sequence.begin ? path[t - 1] : last_state_.kinds - 1);
    next_state_.values.push_back(t + 1 < sequence.end ? path[t + 1] : next_state_.kinds);
  }

  /// The past is the last state and symbol, or else, for halves that persist, the symbols of the same stay.
  [[nodiscard]] SplitPrice best_split(Index state, Random random) const {
    constexpr int rounds = 8;
    constexpr Index fewest_visits = 10;
    constexpr double most_preference =
        4;  // for persisting, whose price is less swollen by noise; drawn, so that tries differ
    const Index m = std::ssize(times_);
    if (m < fewest_visits) return {};
    const auto standardize = [m](Vector<double>& scores) {
      set_affine(1.0, -scores.mean(), scores.data(), scores.data(), m);
      scores *= std::sqrt(m) * inverse_or_zero(scores.norm() - 1e-9);
    };
    SplitPrice best{.component = state, .members = times_, .moved = std::vector<double>(m), .is_rough = true};
    for (const bool persists : {false, true}) {
      Vector<double> past = tabulate(m, [&](Index) { return random.uniform() - 0.5; });
      Vector<double> present(m);
      for (int round = 0; round < rounds; ++round) {
        symbol_.add_means(past, present.setZero());
        if (!persists) next_state_.add_means(past, present);
        standardize(present);
        if (persists) {
          add_neighbours(state, present, past.setZero());
        } else {
          last_state_.add_means(present, past.setZero());
          last_symbol_.add_means(present, past);
        }
        standardize(past);
      }
      const double correlation = positive_part(inner_product(past, present)) / static_cast<double>(m);
      const double gain = static_cast<double>(m) / 2 * squared(correlation) *
                          (persists ? std::pow(most_preference, random.uniform()) : 1);
      if (gain < best.gain) continue;
      best.gain = gain;
      // A stay must move as a whole, or the halves would not persist.
      for (Index i = 0; i < m; ++i)
        best.moved[i] = logistic(persists ? 3 * past[i] + present[i] : past[i] + present[i]);
    }
    const Index kinds = std::min(m / 2, symbol_.kinds + next_state_.kinds);
    best.is_clear = best.gain > chance_gain(static_cast<double>(kinds + 2), static_cast<double>(m));
    return best;
  }

 private:
  /// Adds to each visit the scores of the others in its stay, fading with their distance.
  void add_neighbours(Index state, const Vector<double>& scores, Vector<double>& to) const {
    constexpr double memory = 0.85;  // about six steps each way
    double earlier = 0;
    double later = 0;
    for (Index i = 1, j = scores.size() - 2; j >= 0; ++i, --j) {
      to[i] += earlier = last_state_.values[i] == state ? memory * (earlier + scores[i - 1]) : 0;
      to[j] += later = next_state_.values[j] == state ? memory * (later + scores[j + 1]) : 0;
    }
  }

  std::vector<Index> times_;
  Trait symbol_;
  Trait last_symbol_;
  Trait last_state_;
  Trait next_state_;
};

}  // namespace latent::detail

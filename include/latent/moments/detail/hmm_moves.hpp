#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/search.hpp>
#include <latent/core/random.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/logistic.hpp>
#include <latent/moments/detail/baum_welch.hpp>
#include <latent/moments/detail/state_split.hpp>
#include <latent/moments/use_hmm.hpp>
#include <span>
#include <utility>
#include <vector>

namespace latent::detail {

/// Mixes each distribution with a flat or the overall one, since Baum-Welch is slow to revive a small probability.
inline Hmm softened(Hmm model, const RowVector<double>& frequencies, double share) {
  const double flat = share / static_cast<double>(model.initial.size());
  const auto soften = [&](double p) { return (1 - share) * p + flat; };
  model.initial = entrywise(model.initial, soften);
  model.transitions = entrywise(model.transitions, soften);
  model.emissions = tabulate(model.emissions.rows(), frequencies.size(), [&](Index j, Index s) {
    return (1 - share) * model.emissions(j, s) + share * frequencies[s];
  });
  return model;
}

/// The model that counting gives, from the state at each step.
inline Hmm hmm_along(const std::vector<int>& path, const Sequences& sequences, Index k,
                     const RowVector<double>& frequencies) {
  constexpr double softening = 0.002;
  Matrix<double> counts = Matrix<double>::Constant(k, 1 + k + frequencies.size(), hmm_pseudo_count);
  for (Index i = 0; i < sequences.count(); ++i) {
    for (Index t = sequences.start(i); t < sequences.start(i + 1); ++t) {
      ++(t == sequences.start(i) ? counts(path[t], 0) : counts(path[t - 1], 1 + path[t]));
      ++counts(path[t], 1 + k + sequences.symbols[t]);
    }
  }
  return softened(hmm_from_counts(counts), frequencies, softening);
}

/// Prices and makes splits and merges of hidden states.
class HmmMoves {
 public:
  /// The prices are rough, so another draw often finds another split.
  static constexpr int spare_rounds = 2;

  HmmMoves(const Workers& workers, const Sequences& sequences, const RowVector<double>& frequencies)
      : workers_(workers), sequences_(sequences), frequencies_(frequencies) {}

  /// On a path that is drawn from the posterior.
  std::vector<SplitPrice> splits(const Hmm& model, const Tries& tries = {}) {
    seed_ = workers_.run().seed + tries.all;
    draw_path(model);
    const Index k = model.initial.size();
    std::vector<Visits> visits(k, Visits(k, frequencies_.size()));
    for (Index i = 0; i < sequences_.count(); ++i) {
      const Range steps{sequences_.start(i), sequences_.start(i + 1)};
      for (Index t = steps.begin; t < steps.end; ++t) visits[path_[t]].add(t, steps, sequences_.symbols, path_);
    }
    std::vector<SplitPrice> prices(k);
    workers_.for_each(k, [&](Index j) { prices[j] = visits[j].best_split(j, Random(seed_, j)); });
    std::erase_if(prices, [](const SplitPrice& own) { return own.moved.empty(); });
    sort_best_first(prices);
    return prices;
  }

  /// Of the likeliest twins, by the likelihood of the model in which their counts are pooled. To tell two states apart
  /// pays only as far as both the symbol and the neighbouring states tell which it is.
  [[nodiscard]] std::vector<MergePrice> merges(const Hmm& model) {
    const Index k = model.initial.size();
    const auto [counts, log_likelihood] = counted(model);
    const Matrix<double> emitted = counts.rightCols(frequencies_.size());
    Matrix<double> neighbours(k, 1 + 2 * k);
    neighbours << counts.leftCols(1 + k), counts.middleCols(1, k).transpose();
    const Matrix<double> visits = row_sums(emitted);
    std::vector<MergePrice> prices;
    for (Index a = 0; a < k; ++a) {
      for (Index b = a + 1; b < k; ++b) {
        const auto doubt_given = [&](const Matrix<double>& x) {
          return sum_along(x.cols(), choice_entropy, row_of(x, a), row_of(x, b));
        };
        const double doubt = doubt_given(visits);
        prices.push_back({a, b, (1 - doubt_given(emitted) / doubt) * (2 * doubt - doubt_given(neighbours))});
      }
    }
    sort_best_first(prices);
    prices.resize(std::min<Index>(std::ssize(prices), 3 + k / 4));
    for (MergePrice& pair : prices) {
      pair.loss = log_likelihood -
                  detail::log_likelihood(workers_, pooled(counts, numbers_after({&pair, 1}, k, 1)), sequences_);
      pair.is_spare =
          pair.loss < chance_gain(spare_parameters(counts, pair), visits(pair.first, 0) + visits(pair.second, 0));
    }
    sort_best_first(prices);
    return prices;
  }

  /// The parameters of the rarer of two states, which has one for each event that occurs.
  static double spare_parameters(const Matrix<double>& counts, const MergePrice& pair) {
    const Index j = counts.row(pair.first).sum() < counts.row(pair.second).sum() ? pair.first : pair.second;
    return static_cast<double>(1 + count_above(RowVector<double>(counts.row(j)), 0.5) +
                               count_above(Vector<double>(counts.col(1 + j)), 0.5));
  }

  /// From the path of the last call of `splits`.
  [[nodiscard]] Hmm split(const Hmm& model, std::span<const SplitPrice> chosen) const {
    std::vector<int> path = path_;
    Random random(seed_);
    Index k = model.initial.size();
    for (const SplitPrice& own : chosen) {
      for (Index i = 0; const Index t : own.members) {
        if (random.uniform() < own.moved[i++]) path[t] = static_cast<int>(k);
      }
      ++k;
    }
    Hmm more = hmm_along(path, sequences_, k, frequencies_);
    more.report = model.report;
    return more;
  }

  [[nodiscard]] Hmm merged(const Hmm& model, const std::vector<Index>& numbers) {
    Hmm fewer = pooled(counted(model).first, numbers);
    fewer.report = model.report;
    return fewer;
  }

  /// A short run of Baum-Welch.
  [[nodiscard]] Hmm refined(Hmm model) const {
    constexpr Index steps = 40;
    constexpr double tolerance = 0.03;  // in nats; new halves are slow to part
    return baum_welch(workers_, sequences_, std::move(model), steps, tolerance, "search");
  }

  [[nodiscard]] std::pair<Matrix<double>, double> counted(const Hmm& model) {
    return expected_counts(workers_, model, sequences_, scratch_);
  }

  [[nodiscard]] double gain(const Hmm& trial, const Hmm& best) const {
    constexpr double unsettled = 2;  // what a short run may leave
    return (trial.report.log_likelihood - best.report.log_likelihood) * static_cast<double>(sequences_.length()) -
           unsettled;
  }

 private:
  static Hmm pooled(const Matrix<double>& counts, const std::vector<Index>& numbers) {
    const Index k = counts.rows();
    const Index gone = k - 1 - std::ranges::max(numbers);
    Matrix<double> sums = Matrix<double>::Zero(k - gone, counts.cols() - gone);
    for (Index i = 0; i < k; ++i) {
      for (Index j = 0; j < counts.cols(); ++j)
        sums(numbers[i], j == 0 ? 0 : j <= k ? 1 + numbers[j - 1] : j - gone) += counts(i, j);
    }
    return hmm_from_counts(sums);
  }

  /// Filters forwards, and draws backwards.
  void draw_path(const Hmm& model) {
    const Index k = model.initial.size();
    const ForwardBackward recursions(model);
    const Matrix<double> arrivals = model.transitions.transpose();
    Random random(seed_);
    path_.resize(sequences_.length());
    Matrix<double> filtered;
    RowVector<double> chances(k);
    for (Index i = 0; i < sequences_.count(); ++i) {
      const Index length = std::ssize(sequences_[i]);
      filtered.resize(length, recursions.width());
      recursions.forward(sequences_[i], filtered);
      int* const states = &path_[sequences_.start(i)];
      for (Index t = length - 1; t >= 0; --t) {
        for (Index j = 0; j < k; ++j) chances[j] = filtered(t, j) * (t + 1 < length ? arrivals(states[t + 1], j) : 1);
        states[t] = static_cast<int>(random.choose(chances));
      }
    }
  }

  const Workers& workers_;
  const Sequences& sequences_;
  const RowVector<double>& frequencies_;

  std::int64_t seed_ = 0;
  std::vector<int> path_;
  std::vector<Matrix<double>> scratch_;
};

}  // namespace latent::detail

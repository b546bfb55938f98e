#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <latent/core/types.hpp>
#include <vector>

/// Three reasons to think that the largest of some scores are not of a kind with the rest. Mere skew or a heavy tail is
/// none. Scores are in robust deviations from their median, and descend.
namespace latent::detail {

struct Tail {
  /// How many scores it holds.
  Index size = 0;
  /// Roughly in standard errors.
  double evidence = 0;

  bool operator<(const Tail& other) const { return evidence < other.evidence; }
};

/// The density falls, and then rises to four times as much.
inline Tail behind_valley(const std::vector<double>& scores, Index most) {
  const auto count_above = [&](double level) {
    return std::lower_bound(scores.begin(), scores.end(), level, std::greater<>()) - scores.begin();
  };
  Tail best;
  for (double width = 0.25; width < std::min(scores.front(), 64.0); width *= 2) {
    // Windows overlap by half. The fullest one beyond each is known, since they are taken from the outside in.
    const double start = std::max(1.5 - width / 2, 1.0);
    std::vector<Index> above;
    for (int step = 0; step < 128 && (above.size() < 3 || above[above.size() - 3] > 0); ++step)
      above.push_back(count_above(start + step * width / 2));
    double fullest = 0;
    for (Index w = std::ssize(above) - 5; w >= 0; --w) {
      fullest = std::max(fullest, static_cast<double>(above[w + 2] - above[w + 4]));
      const auto inside = static_cast<double>(above[w] - above[w + 2]);
      const double evidence = (fullest - inside) / std::sqrt(fullest + inside + 1);
      if (4 * inside <= fullest && evidence > 4 && above[w + 1] <= most)
        best = std::max(best, {above[w + 1], evidence});
    }
  }
  return best;
}

/// One score is many times the next. In a tail of finite variance, the k-th is r times the next with a chance below
/// r^-2k.
inline Tail behind_gap(const std::vector<double>& scores, Index most) {
  Tail best;
  for (Index k = 1; k <= std::min(most, std::ssize(scores)) && scores[k - 1] > 5; ++k) {
    const double ratio = scores[k - 1] / std::max(2.5, k < std::ssize(scores) ? scores[k] : 0);
    const double evidence = std::sqrt(4 * static_cast<double>(k) * std::log(ratio));
    if (ratio > 1.5 && evidence > 3) best = std::max(best, {k, evidence});
  }
  return best;
}

/// The fewest scores without which a sum of squares falls by `excess`. This bounds what any outliers can do.
inline Tail holding(const std::vector<double>& scores, double excess, Index most) {
  Index size = 0;
  for (; excess > 0 && size < std::min(most, std::ssize(scores)); ++size) excess -= scores[size] * scores[size];
  return excess > 0 || size == 0 ? Tail() : Tail{size, 1 / static_cast<double>(size)};
}

}  // namespace latent::detail

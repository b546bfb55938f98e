#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/core/detail/descending.hpp>
#include <numeric>
#include <vector>

/// Two reasons to think that the largest of some scores are not of a kind with the rest. Mere skew or a heavy tail is
/// none. Scores are in robust deviations from their median, and descend.
namespace latent::detail {

/// Standard errors that chance seldom reaches. Valleys, which are sought at many widths, need one more.
inline constexpr double least_evidence = 3;

struct Tail {
  /// How many scores it holds.
  Index size = 0;
  /// Roughly in standard errors.
  double evidence = 0;

  bool operator<(const Tail& other) const { return evidence < other.evidence; }
};

/// A histogram of the scores near the median.
class Bulk {
 public:
  void add(double score) {
    ++counts_[static_cast<Index>(std::clamp(bins_per_deviation * score + last_bin / 2.0, 0.0, 1.0 * last_bin))];
  }

  void add_up(const Team& team) { team.sum(counts_); }

  /// The widest valley within it, once the top `spare` scores are set aside. Whole numbers, repeated rows and clusters
  /// leave valleys everywhere, and one that is no wider means nothing.
  [[nodiscard]] double grain(Index spare) const {
    Index end = std::ssize(counts_) - 1;
    for (double above = counts_[end]; end > 1 && above <= static_cast<double>(spare); above += counts_[end]) --end;
    end = std::min<Index>(end + 1, last_bin);
    for (Index bins = 2 * bins_per_deviation; bins >= 2; bins /= 2) {
      std::vector<double> windows;
      for (Index first = 2 - bins; first < end; ++first) {
        windows.push_back(
            std::accumulate(&counts_[std::max<Index>(first, 1)], &counts_[std::min(first + bins, end)], 0.0));
      }
      for (auto here = windows.begin(); here != windows.end(); ++here) {
        const double rim =
            std::min(*std::max_element(windows.begin(), here + 1), *std::max_element(here, windows.end()));
        if (2 * *here <= rim && rim - *here > least_evidence * std::sqrt(rim + *here))
          return static_cast<double>(bins) / bins_per_deviation;
      }
    }
    return 0;
  }

 private:
  /// From -4 to 4 deviations, and at each end what lies beyond.
  static constexpr Index bins_per_deviation = 8;
  static constexpr Index last_bin = 8 * bins_per_deviation + 1;
  std::array<double, last_bin + 1> counts_{};
};

/// The density falls, and then rises to four times as much.
inline Tail behind_valley(const Descending& scores, double grain, Index most) {
  constexpr double rise = 4;
  constexpr double narrowest = 0.25;
  constexpr double widest = 64;  // anything farther off lies behind a gap
  const double top = scores[0];
  Tail best;
  for (double width = std::max(narrowest, 2 * grain); width < std::min(top, widest); width *= 2) {
    // Windows overlap by half. The fullest one beyond each is known, since they are taken from the outside in.
    const double start = std::max(1.5 - width / 2, 1.0);
    std::vector<Index> above;
    for (int step = 0; step < 128 && (above.size() < 3 || above[above.size() - 3] > 0); ++step)
      above.push_back(scores.count_above(start + step * width / 2));
    double fullest = 0;
    for (Index w = std::ssize(above) - 5; w >= 0; --w) {
      fullest = std::max(fullest, static_cast<double>(above[w + 2] - above[w + 4]));
      const auto inside = static_cast<double>(above[w] - above[w + 2]);
      const double evidence = (fullest - inside) / std::sqrt(fullest + inside + 1);
      if (rise * inside <= fullest && evidence > least_evidence + 1 && above[w + 1] <= most)
        best = std::max(best, {above[w + 1], evidence});
    }
  }
  return best;
}

/// One score is many times the next. In a tail of finite variance, the k-th is r times the next with a chance below
/// r^-2k.
inline Tail behind_gap(const Descending& scores, Index most) {
  constexpr double least_ratio = 1.5;
  constexpr double bulk_edge = 2.5;  // a gap is measured from no nearer than this
  Tail best;
  // So wide a gap has one of these levels in it.
  for (double level = 2 * bulk_edge; std::isfinite(level); level *= least_ratio) {
    const Index k = scores.count_above(level);
    if (k == 0) break;
    if (k > most) continue;
    const double last = scores[k - 1];
    const double ratio = last / std::max(bulk_edge, k < scores.size() ? scores[k] : 0);
    const double evidence = std::sqrt(4 * static_cast<double>(k) * std::log(ratio));
    if (ratio > least_ratio && evidence > least_evidence) best = std::max(best, {k, evidence});
    level = std::max(level, last / least_ratio);
  }
  return best;
}

}  // namespace latent::detail

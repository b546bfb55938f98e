#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <latent/core/detail/quantile.hpp>
#include <latent/core/team.hpp>
#include <numeric>
#include <utility>
#include <vector>

namespace latent::detail {

/// Values that a team holds between them, largest first. No value is sent: each question is a bisection on a level, by
/// 64 sums of one number.
class Descending {
 public:
  Descending(const Team& team, std::vector<double> values)
      : team_(team), mine_(std::move(values)), size_(team.total(std::ssize(mine_))) {
    std::sort(mine_.begin(), mine_.end(), std::greater<>());
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index count_above(double level) const { return team_.total(mine_above(level)); }

  [[nodiscard]] double operator[](Index place) const {
    return team_.size() == 1 ? mine_[place] : lowest_level([&](double level) { return count_above(level) <= place; });
  }

  /// How many of the largest values it takes for their nonnegative gains to reach `needed`; size() + 1 if all do not.
  [[nodiscard]] Index fewest(const std::function<double(double)>& gain, double needed) const {
    if (!(needed > 0)) return 0;
    std::vector<double> sums{0};
    sums.reserve(mine_.size() + 1);
    for (const double value : mine_) sums.push_back(sums.back() + gain(value));
    if (team_.total(sums.back()) < needed) return size_ + 1;
    const auto gain_above = [&](double level) { return team_.total(sums[mine_above(level)]); };
    const double last = lowest_level([&](double level) { return gain_above(level) < needed; });
    const Index above = count_above(last);
    const auto tied = static_cast<double>(count_above(std::nextafter(last, -HUGE_VAL)) - above);
    return above + static_cast<Index>(std::clamp(std::ceil((needed - gain_above(last)) / gain(last)), 1.0, tied));
  }

 private:
  [[nodiscard]] Index mine_above(double level) const {
    return std::lower_bound(mine_.begin(), mine_.end(), level, std::greater<>()) - mine_.begin();
  }

  /// The least double at which a test holds, that also holds for all above it. Doubles are ordered like their bits.
  static double lowest_level(const std::function<bool(double)>& holds) {
    const auto level_at = [](std::int64_t key) {
      return std::copysign(std::bit_cast<double>(std::abs(key)), static_cast<double>(key));
    };
    auto high = std::bit_cast<std::int64_t>(HUGE_VAL);
    for (std::int64_t low = -high; low < high;) {
      const std::int64_t middle = std::midpoint(low, high);
      holds(level_at(middle)) ? high = middle : low = middle + 1;
    }
    return level_at(high);
  }

  const Team& team_;
  std::vector<double> mine_;
  Index size_;
};

/// `quantile_of` all members' values.
inline double quantile_of(const Team& team, std::vector<double> values, double share) {
  if (team.size() == 1) return quantile_of(std::move(values), share);
  const Descending all(team, std::move(values));
  return all.size() == 0 ? 0 : all[all.size() - 1 - quantile_place(all.size(), share)];
}

}  // namespace latent::detail

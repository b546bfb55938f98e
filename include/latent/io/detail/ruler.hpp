#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/types.hpp>
#include <vector>

namespace latent::detail::csv {

/// A first row of numbers, seen as a header: pandas' 0, 1, 2, or years, or wavelengths. It only ever leads to a
/// refusal, or confirms an index.
class Ruler {
 public:
  /// `is_rounder` if the mark is whole, and most numbers below it are not.
  void add(double mark, const Eigen::ArrayXd& below, bool is_rounder) {
    const double low = below.minCoeff<Eigen::PropagateNumbers>();
    const double high = below.maxCoeff<Eigen::PropagateNumbers>();
    rows_ = below.size();
    far_out_ += rows_ >= enough && std::abs(mark - (low + high) / 2) > high - low ? 1 : 0;
    rounder_ += is_rounder ? 1 : 0;
    marks_.push_back(mark);
    last_row_.push_back(below[rows_ - 1]);
  }

  /// Lists of edges between blanks often start with 0 1, so those need more evidence.
  [[nodiscard]] bool is_plausible(bool between_blanks) const {
    const Index n = std::ssize(marks_);
    if (n < 2) return n == 1 && marks_[0] == 0 && far_out_ + rounder_ == 2;
    if (is_even(last_row_, 0) && far_out_ < n) return false;
    if (marks_[0] == 0 && step() == 1 && is_even(marks_, 0))
      return between_blanks ? rounder_ == n : far_out_ + rounder_ > 0 || n >= enough;
    const bool is_large = marks_[0] >= least_wavelength;
    if (n == 2) return far_out_ == 2 && (rounder_ == 2 || (step() == 1 && is_large));
    const bool is_sorted = std::ranges::is_sorted(marks_) || std::ranges::is_sorted(marks_, std::greater());
    const double rounding = n < 6 ? 1e-9 : 0.1;  // a long run of wavelengths need not be quite even
    return (is_sorted && std::max(far_out_, rounder_) == n && rows_ >= enough) ||
           (is_large && is_even(marks_, rounding));
  }

 private:
  /// Rows to show a range, or marks to rule out chance.
  static constexpr Index enough = 4;
  static constexpr double least_wavelength = 100;

  [[nodiscard]] double step() const { return marks_[1] - marks_[0]; }

  [[nodiscard]] bool is_even(const std::vector<double>& row, double slack) const {
    const auto strays = [&](double a, double b) { return !(std::abs((b - a) / step() - 1) <= slack); };
    return std::ranges::adjacent_find(row, strays) == row.end();
  }

  std::vector<double> marks_;
  std::vector<double> last_row_;
  Index rows_ = 0;
  Index far_out_ = 0;
  Index rounder_ = 0;
};

}  // namespace latent::detail::csv
